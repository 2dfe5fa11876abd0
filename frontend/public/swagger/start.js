// An absolute address, against which the document's relative one is resolved.
SwaggerUIBundle({ url: new URL("openapi.json", location.href).href, dom_id: "#reference", validatorUrl: null });
