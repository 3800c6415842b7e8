"""The fixed XML around a workbook's cells (ECMA-376, part 1)."""

LONG_TEXTS = "long texts"
CONTINUED = f" [continued on the sheet {LONG_TEXTS!r}]"

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_MEDIA = "application/vnd.openxmlformats"
_FONT = '<sz val="11"/><name val="Calibri"/>'

# Places in `cellXfs`. With `quotePrefix`, a text stays a text even after the user has edited its cell.
TEXT_STYLE, HEADER_STYLE = "1", "2"
_STYLES = (
    f'<styleSheet xmlns="{_MAIN}"><fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="3">'
    '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" quotePrefix="1"/>'
    '<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" quotePrefix="1" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
SHEET_END = "</sheetData></worksheet>"


def sheet_path(number: int) -> str:
    return f"xl/worksheets/sheet{number}.xml"


def sheet_start(header: list[str]) -> str:
    """With the first row frozen."""
    widths = "".join(
        f'<col min="{number}" max="{number}" width="{80 if name == "text" else 18}" customWidth="1"/>'
        for number, name in enumerate(header, 1)
    )
    return (
        f'{_DECLARATION}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f"<cols>{widths}</cols><sheetData>"
    )


def around_sheets(names: list[str]) -> dict[str, str]:
    """The workbook's other parts, by their paths."""
    parts = [*((sheet_path(number), "worksheet") for number in range(1, len(names) + 1)), ("xl/styles.xml", "styles")]
    types = "".join(
        f'<Override PartName="/{path}" ContentType="{_MEDIA}-officedocument.spreadsheetml.{kind}+xml"/>'
        for path, kind in [("xl/workbook.xml", "sheet.main"), *parts]
    )
    sheets = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="rId{n}"/>' for n, name in enumerate(names, 1))
    contents = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_MEDIA}-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relationships([("xl/workbook.xml", "officeDocument")]),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relationships([(path.removeprefix("xl/"), kind) for path, kind in parts]),
        "xl/styles.xml": _STYLES,
    }
    return {path: _DECLARATION + content for path, content in contents.items()}


def _relationships(targets: list[tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATIONS}/{kind}" Target="{path}"/>'
        for number, (path, kind) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
