"""Sizes that a client controls. Each is set above real use."""

MAX_STEPS = 100_000
MAX_RUNS = 12
MAX_LABEL_LENGTH = 60
MAX_COORDINATE = 1e12
# Of a function.
MAX_PARAMETERS = 10_000
MAX_SEED = 2**32 - 1
# In plain steps, as `Problem.cost` counts them: a few minutes on one core.
MAX_WORK = 2**30
# A map of runs that step in Python, unless more is asked for: under a minute.
PYTHON_MAP_WORK = 3 * 10**8
# A scene as JSON: in a file, in a request, or unpacked from a link.
MAX_SCENE_BYTES = 4 * 2**20
# Firefox refuses a longer address.
MAX_LINK_LENGTH = 10**6
# In all of a scene's recorded paths. At full precision a link can still hold them.
MAX_RECORDED_NUMBERS = 64_000
# Of the user's own model: the points along a side of its plane, and the checkpoints of all its runs.
MAX_LANDSCAPE_SIZE, MAX_CHECKPOINTS = 201, 2000

MAX_DEPTH = 8
MAX_WIDTH = 128
MAX_MEMBERS = 16
MAX_PRETRAINING_STEPS = 5000
# For BFGS, Newton and Nelder–Mead, which hold a number for each pair of parameters.
MAX_DENSE_PARAMETERS = 1000
# For Shampoo and SOAP, which factorise a square matrix for each side of an array.
MAX_MATRIX_SIDE = 1000
MAX_ROWS = 20_000
MAX_COLUMNS = 256
MAX_CLASSES = 40
# Rows times inputs, once text columns are spread over one input for each value.
MAX_CELLS = 2_000_000
# A table as JSON. It leaves room for the rest of the scene.
MAX_TABLE_BYTES = 3 * 2**20
# The file that a table is sampled from. A workbook also counts unpacked, and by the cells that its sheets span.
MAX_DATA_FILE_BYTES = 20 * 2**20
MAX_WORKBOOK_BYTES = 64 * 2**20
MAX_WORKBOOK_CELLS = 4_000_000
# Parameters times rows, over every gradient of every run: a few minutes on one core.
MAX_NETWORK_WORK = 10**12
# The checkpoints and optimizer states of a scene's runs.
MAX_NETWORK_BYTES = 300 * 2**20
# What an exported page trains by itself: about ten seconds in a browser. A larger network is recorded.
MAX_OFFLINE_NETWORK_WORK = 10**10
MAX_OFFLINE_PARAMETERS = 20_000
# The same for a function. Its work is in plain steps: a few seconds in a browser.
MAX_OFFLINE_FUNCTION_WORK = 2**22
MAX_OFFLINE_FUNCTION_PARAMETERS = 2_500
