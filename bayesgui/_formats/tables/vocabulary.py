"""Words that lab tables use for missing values, flags, summaries and the roles of columns."""

import re
import unicodedata
from collections.abc import Sequence

from bayesgui._study import detection_limits
from bayesgui._wording import words as words

MISSING = {
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "null", "none", "missing"),
    *("?", ".", "-", "--", "---", "–", "—"),
}

# What stands in place of a measurement: a limit, an instrument's remark or a spreadsheet's error. A bare
# "LOD" is none, since it also titles a row of limits.
FLAG = re.compile(
    r"[<>≤≥]=? ?(-?[\d.,]+(e-?\d+)?|[lu]?lo[dq]|[lm]?dl)|n[./]?[dq]\.?|b[dq]l|blo?[dq]|oor ?[<>]?"
    r"|[<>≤≥]=? ?[\d.,]+ ?[a-zµμ]{1,6}/[a-zµμ]{1,4}"
    r"|undet(ermined|ected)?|not detected|no c[tq]|[+−-]?(inf(inity)?|∞)|#n/a|#nv|#[\w/]+[!?]|#{3,}"
    r"|(?!l?lo[dq]$|ulo[dq]$)("
    + "|".join(
        each.pattern
        for each in (
            detection_limits.LIMIT_WITH_NUMBER,
            detection_limits.NO_CT,
            detection_limits.BELOW_LIMIT,
            detection_limits.ABOVE_LIMIT,
        )
    )
    + ")",
    re.IGNORECASE,
)
SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|mittelwert|moyenne|average|avg|median|min(imum)?|max(imum)?"
    r"|sd|sem|st(d|andard)?\.? ?(dev(iation)?|error)?|%? ?cv ?%?|count|lod|missing data freq\.?)( ?[:(].*)?",
    re.IGNORECASE,
)
DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}\b.*|\d\d?[ -][A-Za-z]{3}[ -]\d{2,4}|\d\d?:\d\d.*")
UNIT = re.compile(r"[(\[].*[)\]]|%|units?|[a-zµμ]{1,4}/[a-zµμ]{1,3}", re.IGNORECASE)
_CONCENTRATION = re.compile(
    r"(?=\D)(?<![A-Za-z])((?i:([fpnµμumk]?(g|mol|iu|u|eq|kat)|au|copies|cells) ?(/|_|\.| per | ) ?([µμumd]?l|m?g|mmol))"
    r"|[pnµμum]M|AU|RU|RFU|RLU|MFI|OD)(?![A-Za-z])(?<!^..)(?<!^...)|[(\[](s|sec)[)\]]"
)

# The rest are matched against `words(column name)`.
CLASS_NAME = re.compile(
    r"\b(class(es|e|ification)?|klasse|clase|gro?up[eos]?|gruppe|grp|labels?|diagnosis|dx|outcome)\b"
)
CLASS_HINT = re.compile(
    r"\b(condition|status|type|species|treatment|genotype|phenotype|disease|response|category|cohort|arm|target)\b"
)
COVARIATE_NAME = re.compile(
    r"\b(sex|gender|age|blood|batch|plate|site|operator|run|rep|replicate|block?|day|year|visit)\b"
)
RUN_HINT = re.compile(r"\b(batch|plate|operator|run|rep|replicate)\b")
_NUMBERED = r"( ?(position|pos|number|num|no|nr|#|order|id|name|code|bar ?code))?"
TECHNICAL_REPLICATE = re.compile(rf"(tech(nical)? ?)?(rep|repl|replicate|repeat|duplicate)s?{_NUMBERED}")
BIOLOGICAL_REPLICATE = re.compile(rf"(bio|biol|biological) ?(rep|repl|replicate)s?{_NUMBERED}")
BATCH_NAME = re.compile(
    rf"((assay|study|analytical|analysis|extraction|hybridi[sz]ation|ms|pcr) )?"
    rf"(plate|batch|run|site|cent(re|er)){_NUMBERED}"
)
_BOOKKEEPING_NAME = re.compile(
    rf"(well|plate|batch|run|injection|lane|site|cent(re|er)|cage|rack|slide|chip|visit){_NUMBERED}"
    r"|(sample|injection) volume|((sample|acquisition|analysis|measurement) )?order|dilution( factor)?"
    r"|(.* )?qc( .*)?|.+ complete|redcap .*|(.* )?(efficiency|warning)|omit|flags?"
    r"|((plate|max) )?[lu]?lo[dq]|missing freq|std? ?dev|cv"
)
PERSONAL_NAME = re.compile(
    r"([aâ]ge|alter|edad|sex(?! hormone| steroid)|sex[eo]|geschlecht|gender|bmi|(body )?(weight|height)|year"
    r"|pack years)( .*)?"
)
# Of numbers that are codes for categories.
CODED_NAME = re.compile(r"\b(race|ethnic\w*|marital|religion|occupation|nationality|country|blood (group|type))\b")
IDENTIFYING_NAME = re.compile(
    r"\b(nhs|insurance|hospital|file|chart|record) (number|no|nr)$|^((sur|fore|first|last|full|given|family) ?name)$"
)
# How a specimen was kept, which may differ by class as a batch does.
HANDLING_NAME = re.compile(
    r"(freezer |storage )?(box|freezer|shelf)( (number|no|nr|id))?"
    r"|(.* )?(storage|stored|thaws?|thawed|ha?emolysis)( .*)?"
    r"|(collection|sample|sampling|birth|diagnosis) (year|yr)"
)
SERIAL_NAME = re.compile(r"(lab|accession|serial|tube|order|request|study|seq(uence)?) ?(number|num|no|nr|#)")
# As SPSS, Stata and R name what they save of a model.
PREDICTION_NAME = re.compile(
    r"(pre|pgr|dis|zpr|res|zre|sre) \d+( \d+)?|p ?hat|y ?hat|(predicted|fitted)( (probability|value|group|class)s?.*)?"
)
SCORE_NAME = re.compile(
    r"\b(score|stage|grade|severity|education|income|dose|q? ?sofa|apache|saps|[nm]ews ?2?|gcs|gos ?\w?|wfns|ecog"
    r"|karno[fv]sky|nihss|mmse|meld|child pugh|charlson|nyha|figo|gleason|curb ?65)\b"
)
COUNT_NAME = re.compile(
    r"n|counts?|freq(uency|uencies)?|number|total|weights?|wt|anzahl|(n |no |number )?(of )?"
    r"(patients|subjects|specimens|samples|cases|people|persons|animals)"
)
OUTCOME_NAME = re.compile(
    r"\b(surv|survival|survtime|futime|fustat|death|died|dead|deceased|mortality|relapsed?|recurrence|outcome"
    r"|follow ?up|(time|days|months|years) (to|until)|length of stay|vital status|censor(ed|ing)?)\b"
    r"|^(fu|f u)( |$)|^(time|event|status|(event|obs|observation) time|(time )?(days|weeks|months|years))$"
    r"|^(os|pfs|dfs|rfs|efs|dss|dmfs|tte|los|survt|lenfol)"
    r"( (time|days?|months?|years?|status|event|[dmy]|mo|yrs?))*$"
    r"|^(icu|hospital|ventilat\w+) (days|stay|los)$"
)
REMARK_NAME = re.compile(r"\b(notes?|comments?|remarks?|units?)\b")
DATE_NAME = re.compile(r"\b(date|datum|timestamp)\b")
ID_NAME = re.compile(
    r"(.* )?(id|identifier|identification|bar ?code)|id .*|row ?names?|name|unnamed 0"
    r"|(sample|specimen|patient|subject|participant|animal|mouse|case|donor)s? ?(id|name|code|number|num|no|nr|#)?"
)
ROW_NUMBER_NAME = re.compile(r"no|nr|n|#|number|index|row|obs")
SUBJECT_NAME = re.compile(
    rf"(patient|subject|participant|individual|person|volunteer|donor|animal|mouse|rat|pig|dog|cow|record|pair){_NUMBERED}"
    r"|pid|ptid|u?subjid|mrn"
)
SUBJECT_TITLE = re.compile(r"(patient|subject|participant|donor|animal|mouse|rat|sample|[pms]) ?#? ?\d+")
SPECIMEN_NAME = re.compile(rf"(sample|specimen){_NUMBERED}|{SUBJECT_NAME.pattern}")
VISIT_NAME = re.compile(r"\b(visit|time ?point|time|day|week|tissue|matrix)\b")
SAMPLE_TYPE_NAME = re.compile(r"((sample|specimen|well|file) ?)?(type|role|kind)|task|content")
# What a table of counts has beside its genes: an aligner's totals, and probes that test the assay. Not in `words`.
NOT_A_GENE = re.compile(
    r"N_(unmapped|multimapping|noFeature|ambiguous)|__[a-z_A-Z]+|(LIG_)?(POS|NEG)_[A-H] ?(\(.*\))?|ERCC[-_]\d{5}.*"
    r"|NegProbe.*|(?i:(total|sum)([ _.]?(reads|counts))?|library[ _.]?size|unassigned|unclassified|unmapped)"
)
# In a table with one row for each measurement.
ASSAY_NAME = re.compile(
    r"(target|detector|analyte|assay|gene|compound|component|variable|(bio)?marker|protein|cytokine|metabolite"
    r"|molecule|lipid|peptide|antigen|parameter|feature|test|measure(ment)?|mi ?rna|primer)s?( (name|symbol))?"
)
VALUE_NAME = re.compile(
    r"(npx|c[tqpт]|crt|value|result|level|amount|quantity|expression|abundance|intensity|(peak |total )?area"
    r"|signal|mfi|((obs|calc|calculated|final) )?conc(entration)?)( (value|[a-zµμ]{1,4} [a-zµμ]?l))?"
)
PANEL_NAME, UNIT_NAME, OMIT_NAME = re.compile(r"panel"), re.compile(r"units?"), re.compile(r"omit(ted)?|excluded?")
# In a table with one row for each protein, gene or metabolite.
FEATURE_NAME = re.compile(
    r"(pg |majority |master |leading |t )?(proteins?|peptides?|genes?|probe( ?set)?|transcript|metabolite|compound"
    r"|lipid|mi ?rna|uniprot|ensembl( gene)?|feature|(modified |annotated |stripped |peptide )?sequence)"
    r"( ?(protein )?(groups?|i ?ds?|names?|symbols?|accessions?))?|accession|id ref|symbol"
)

_OF_THE_RUN = re.compile(
    "|".join(each.pattern for each in (_BOOKKEEPING_NAME, BATCH_NAME, TECHNICAL_REPLICATE, BIOLOGICAL_REPLICATE))
)

_BRACKETED = re.compile(r"[(\[][^()\[\]]+[)\]]\s*$")


def names_specimens(name: str) -> bool:
    """Whether a column's name suggests specimen ids. This and the next three take the name as `words` returns it."""
    is_other = FEATURE_NAME.fullmatch(name) or is_bookkeeping(name) or name.startswith(("olink", "assay"))
    return bool(ID_NAME.fullmatch(name) or SPECIMEN_NAME.fullmatch(name)) and not is_other


def names_classes(name: str) -> bool:
    return bool(CLASS_NAME.search(name) or CLASS_HINT.search(name))


def is_bookkeeping(name: str) -> bool:
    """Whether a column describes the run, and not the specimen."""
    return bool(_OF_THE_RUN.fullmatch(name))


def suggests_a_role(name: str) -> bool:
    is_about_a_person = PERSONAL_NAME.fullmatch(name) or OUTCOME_NAME.search(name) or SCORE_NAME.search(name)
    return bool(is_about_a_person or is_bookkeeping(name) or names_classes(name) or names_specimens(name))


def unit_in(heading: str) -> str:
    """What a heading gives in brackets at its end, or the unit of a concentration anywhere in it."""
    found = _BRACKETED.search(heading) or _CONCENTRATION.search(heading)
    return found[0].strip("()[] ") if found else ""


def has_unit(heading: str) -> bool:
    """Whether a heading has the unit of a concentration or of an assay's signal, and so names something measured."""
    return bool(_CONCENTRATION.search(heading))


def tidy(text: str) -> str:
    """Even out what cannot be seen: runs of blanks, and accents stored apart from their letters."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text: str) -> str:
    """Return a key under which spellings that differ in case or letter width meet."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def quoted_list(items: Sequence[object], most: int = 8) -> str:
    """The first few items for a message, each as the file has it."""
    shown = ", ".join(repr(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
