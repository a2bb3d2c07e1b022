"""A report as PDF and as HTML. Its text reaches both templates as data, so none of it can become markup."""

import base64
from pathlib import Path
from typing import Any

import matplotlib
import msgspec

from bayesgui._assets import resource
from bayesgui._export.drawing.fonts import Fonts, printable
from bayesgui._export.figures import PictureFormat, Rendered, draw_picture
from bayesgui._presenting.report.content import Paragraph, Picture, Report, isolated

_DPI = 200  # of any shading


def pdf_file(report: Report) -> Rendered:
    import typst

    content, fonts = _content(report, PictureFormat("svg", _DPI))
    inputs = {"report": msgspec.json.encode({**content, "fonts": fonts.families}).decode()}
    figure_fonts = str(Path(matplotlib.get_data_path(), "fonts", "ttf"))
    pdf = typst.compile(str(resource("report/report.typ")), font_paths=[figure_fonts], sys_inputs=inputs)
    assert isinstance(pdf, bytes)
    return Rendered(pdf, fonts.warnings)


def html_file(report: Report) -> Rendered:
    """The report as one HTML file, with its figures and their fonts inside."""
    import jinja2

    content, fonts = _content(report, PictureFormat("svg", _DPI, embeds_fonts=True))
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    template = environment.from_string(resource("report/report.html").read_text(encoding="utf-8"))
    return Rendered(template.render(content).encode(), fonts.warnings)


def _content(report: Report, picture_format: PictureFormat) -> tuple[dict[str, Any], Fonts]:
    """The report as plain values with no control characters, and the fonts that its text needs."""
    characters: set[str] = set()

    def cleaned(value: Any, key: str = "") -> Any:
        if isinstance(value, Picture):
            svg = draw_picture(value, picture_format).decode()
            value = {"type": "figure", "title": value.title, "caption": value.caption, "svg": svg}
        if isinstance(value, Paragraph) and value.style == "code":  # whose lines are broken where a shell allows
            characters.update(value.text.replace("\n", ""))
            return {
                "type": "paragraph",
                "text": "\n".join(map(printable, value.text.split("\n"))),
                "style": "code",
                "lead": "",
            }
        if isinstance(value, msgspec.Struct):
            value = {"type": value.__struct_config__.tag, **msgspec.structs.asdict(value)}
        if isinstance(value, dict):
            return {key: cleaned(item, key) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [cleaned(item) for item in value]
        if not isinstance(value, str):
            return value
        characters.update(value)
        return value if key == "svg" else isolated(printable(value))

    content = cleaned(report)
    return content, Fonts.covering("".join(characters))
