"""Wells that check the assay, and are no specimens: quality controls, blanks and standards."""

import re

from bayesgui._wording import words

_ASSAY_CONTROL = re.compile(
    r"((pooled|pool|plate|solvent|process|extraction|reagent|low|mid|high) )?"
    r"([lmhp]?qcs?|quality control|pool(ed)?|blanks?|blk|std|standards?|cal|calibrat(or|ion)|ntc|nrt|buffer"
    r"|background|no template control)"
    r"( ?(sample|pool|level|curve|low|mid|high|[a-h]\b|\d+))*"
    r"|(plate|sample) control( ?\d+)?|control sample [a-z]{2} \d+"
)
_QUALITY_CONTROL = re.compile(r"\b([lmhp]?qcs?|quality control|pool(ed)?|sample control|control sample)(\b|\d)")
_REASON = re.compile(r"its .+? is (.+)")  # for which the importer excludes a row


def is_assay_control(text: str) -> bool:
    """Whether a class, a type or an id is that of a QC, a blank or a standard."""
    return bool(_ASSAY_CONTROL.fullmatch(words(text)))


def control_named(exclusion: str) -> str:
    """The control that a row was excluded as, if it was."""
    found = _REASON.fullmatch(exclusion)
    return found[1] if found and is_assay_control(found[1]) else ""


def qc_material(control: str) -> str:
    """What a quality control is a repeat of, such as "low qc" for "Low QC 3"; empty for any other text."""
    is_qc = is_assay_control(control) and _QUALITY_CONTROL.search(words(control))
    return re.sub(r" ?\d+$", "", words(control)) if is_qc else ""
