"""What runs in a site's Pyodide: the server's own jobs, with the page's translated programs in place of JAX."""
