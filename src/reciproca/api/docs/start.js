SwaggerUIBundle({
  url: "/api/openapi.json",
  dom_id: "#docs",
  deepLinking: true,
  showExtensions: true,
  validatorUrl: null, // by default the document is sent to another host
});
