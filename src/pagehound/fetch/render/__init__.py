"""Pages as Chromium renders them. The HTTP client fetches the document, and the browser runs it."""
