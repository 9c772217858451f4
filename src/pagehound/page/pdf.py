"""The text of a PDF."""

import threading

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from pagehound.errors import PageError

_PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents
_BROKEN_WORD = "\ufffe"  # what PDFium leaves of a hyphen at the end of a line


def pdf_text(body: bytes) -> str:
    """The text of all pages, with the lines that they are set in."""
    try:
        with _PDFIUM, pypdfium2.PdfDocument(body) as document:
            pages = [_page_text(page) for page in document]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise PageError("unreadable", "the PDF is encrypted, and needs a password") from None
        raise PageError("unreadable", f"the PDF is damaged, cut off or not a PDF. {error}") from None
    text = "\n".join(pages).replace("\r\n", "\n").replace(_BROKEN_WORD, "")
    if not text.strip():
        raise PageError("unreadable", "the PDF has no text: its pages are blank or images, which need OCR")
    return text


def _page_text(page: pypdfium2.PdfPage) -> str:
    try:
        return str(page.get_textpage().get_text_range())
    finally:
        page.close()
