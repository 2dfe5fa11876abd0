"""Reads each kind of file back, with readers that share no code with the page."""

import base64
import io

import av
import numpy as np
import pypdfium2
from PIL import Image, ImageFilter, ImageSequence

BLUE, ORANGE = "#0072b2", "#d55e00"
LABELS = ["<b>x</b> & βήτα", "=모멘텀 </text>"]
SCENE = {
    "surface": "himmelblau",
    "start": [-0.5, 0.5],
    "steps": 60,
    "runs": [
        {"optimizer": "sgd", "lr": 0.002, "label": LABELS[0]},
        {"optimizer": "momentum", "lr": 0.0003, "label": LABELS[1]},
    ],
}
_SETTINGS = {
    "size": [960, 540],
    "theme": "light",
    "textScale": 1,
    "title": None,
    "panels": True,
    "legend": True,
    "step": 60,
    "seconds": 1,
}


def picture(page, kind, scene=SCENE, **settings):
    """What `save_picture` asks of its page, asked of one that is already open."""
    asked = [scene, {**_SETTINGS, "format": kind, **settings}]
    outcome = page.evaluate("(asked) => talwegPicture(...asked)", asked)
    if "problem" in outcome:
        raise RuntimeError(outcome["problem"])
    return base64.b64decode(outcome["file"].partition(",")[2])


def rgb(image):
    return np.asarray(image.convert("RGB")).astype(int)


def png_pixels(data):
    return rgb(Image.open(io.BytesIO(data)))


def pdf_pixels(data, size=(960, 540)):
    page = pypdfium2.PdfDocument(data)[0]
    return rgb(page.render(scale=2 * size[0] / page.get_width()).to_pil().resize(size, Image.BOX))


def gif_frames(data):
    return [rgb(frame) for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data)))]


def mp4_frames(data):
    with av.open(io.BytesIO(data)) as video:
        return [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]


def mismatch(one, other):
    """The mean difference in the patch of a few pixels where two pictures differ most: a lost letter shows."""

    def blurred(pixels):
        return rgb(Image.fromarray(pixels.astype(np.uint8)).filter(ImageFilter.GaussianBlur(3)))

    return np.abs(blurred(one) - blurred(other)).max()
