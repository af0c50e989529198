"""Small PDFs, drawn with reportlab. Heights count from the foot of an A4 page."""

import io

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate

from answerpath.sources.documents.pdf import read_pdf


def drawn(*pages):
    """Each page is a function that draws on a canvas."""
    file = io.BytesIO()
    canvas = Canvas(file)
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def flowed(*flowables, **options):
    file = io.BytesIO()
    SimpleDocTemplate(file, **options).build(list(flowables))
    return file.getvalue()


def lines(canvas, texts, x=72, y=700, step=12):
    for at, text in enumerate(texts):
        canvas.drawString(x, y - at * step, text)


def rows(canvas, table, xs=(72, 190, 310, 430), y=700, step=16):
    """Row by row, with nothing but the alignment."""
    for at, row in enumerate(table):
        for x, text in zip(xs, row, strict=False):
            canvas.drawString(x, y - at * step, text)


def content(data):
    return read_pdf(data, "a.pdf", [])


def text_of(*pages):
    return content(drawn(*pages)).document.text


def cells(data):
    """The rows of each table that is read with confidence."""
    return [table.rows for table in content(data).tables if not table.doubt]


def sections(document):
    ends = [*(offset for offset, _ in document.marks[1:]), None]
    return [
        (at, document.text[start:end].strip()) for (start, at), end in zip(document.marks, ends, strict=True)
    ]
