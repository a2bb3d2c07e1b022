"""The checked estimate, written up so that a reviewer can judge it and redo it."""

from bayesgui._assessing.assess import CHECKING_FOLDS, Method
from bayesgui._core.estimation import checking
from bayesgui._presenting.report.content import Block, Paragraph, ReportInputs, TableBlock
from bayesgui._presenting.report.references import Citations
from bayesgui._presenting.table import Table

# From benchmarks/calibration.py --repeats 25. A test holds docs/checked-estimate.md to the same figures.
COVERAGE = Table(
    "Measured coverage of 95% intervals for the error",
    ("Studies", "Checked", "Model only", "Cross-validation"),
    [
        ("All 825", "0.961", "0.873", "0.892"),
        ("    160 specimens with 3 features", "0.94", "0.84", "0.92"),
        ("    60 specimens with 40 features", "0.98", "0.60", "0.92"),
    ],
    "Studies of 30 to 160 specimens and 1 to 40 randomly chosen features were drawn, with replacement and with equal "
    "classes, from seven public tables that had no part in choosing the constants: CancerSEEK's blood proteins, the "
    "Framingham teaching set, NHANES, ovarian cancer markers, a plasma metabolome, the Debrecen retinopathy set and "
    "South African heart disease. The truth was the optimal Bayesian classifier's error on the whole table, under the "
    "automatic prior. Cross-validation was ten-fold, with Wilson's interval.",
)
_LIMITS = (
    "The steps are motivated, not proved, and the method has not been peer reviewed. It assumes independent specimens, "
    "and new ones from the same population. With 30 Gaussian specimens it was pessimistic about a real signal by about "
    "0.02; on pure noise it was optimistic by 0.03 to 0.05. Its constants were tuned on generated data and on seven "
    "other public tables."
)


def write_up(inputs: ReportInputs) -> list[Block]:
    results, cite = inputs.results, Citations()
    if results.headline.method is Method.RESAMPLED or results.settings.prior.name != "automatic":
        return []
    role = "gave the reported error" if results.headline.method is Method.CHECKED else "is not the headline here"
    folds = CHECKING_FOLDS
    return [
        Paragraph(
            f"Dalton and Dougherty's Bayesian error estimate {cite('bayesian estimate')} and its RMS "
            f"{cite('rms I', 'rms II')} are exact if the classes follow the model. Real ones do not, and while the RMS "
            "shrinks with every specimen, the model's own mistake does not. The checked estimate corrects for that. It "
            f"was devised for BayesGUI, and is not theirs. It {role}."
        ),
        Paragraph(
            "For one class of n specimens, let e be the Bayesian estimate of the rule's error; g, its error on a "
            "Gaussian with the class's sample mean and covariance, on the scale of the fit; r, its error as counted on "
            f"those specimens; and h, as counted in stratified {folds}-fold cross-validation that repeats every step "
            "of the fit. With d features and N specimens in all, let c = (d − 1) / N. Where a cut-off was chosen on "
            f"the specimens, r first has the bootstrap's estimate of that choice's optimism added {cite('efron')}.",
            lead="Ingredients.",
        ),
        *_steps(),
        Paragraph(
            "Sensitivity and specificity are 1 − m of their classes. The overall error is the mean of the classes' m, "
            "weighted by the class probabilities. Its variance, the squared RMS, combines theirs, taken as "
            "independent, with that of the weights under their Dirichlet posterior. Each interval is the central 95% "
            "of the beta distribution with that mean and variance. With costs, read the mean cost for the error.",
            lead="Combining the classes.",
        ),
        TableBlock.of(COVERAGE),
        Paragraph(_LIMITS, lead="Limits."),
        *inputs.references(cite),
    ]


def _steps() -> list[Block]:
    shape, (least, most), pseudo = checking.SHAPE_CONCENTRATION, checking.HELD_OUT_SHARES, checking.PSEUDO_COUNT
    steps = {
        "1. Shape.": f"A Dirichlet process centred on that Gaussian, and worth {shape} specimens, gives "
        f"a = g + (r − g) n / (n + {shape}), which tends to the count whatever the shape.",
        "2. Fitting.": f"The model's allowance for fitting is e − g, which a sceptical prior overstates. So b = a + "
        f"{checking.OPTIMISM_WEIGHT} (e − g).",
        "3. Held-out specimens.": f"With w = min({least} + c, {most}), take u = b + w (h − b). With k = max(r, h), "
        f"cap u at max(k, min(e, q)), where q is the {checking.CEILING_LEVEL} quantile of the beta distribution with "
        "shapes nk + ½ and n(1 − k) + ½. A rule that memorises (neighbours, a tree or an RBF kernel) has an r that "
        f"says little. For it, let v = e + (h − e) n / (n + {checking.MODEL_EFFECTIVE_N}), and move each class's b in "
        "proportion to √v until their weighted mean is that of v.",
        "4. Uncertainty.": "The model learnt from these same specimens, so a class is known no better than from a "
        f"count of n′ = n / (1 + c / 2). Take m = (u n′ + {pseudo}) / (n′ + {2 * pseudo}), kept at least "
        "½ / (n′ + 1) from 0 and 1. Its variance is m (1 − m) / (n′ + 2). A pilot worth W specimens multiplies n′ by "
        f"1 + {checking.PILOT_SHARE} min(W / N, {checking.MOST_BORROWED:g}).",
    }
    return [Paragraph(text, lead=lead) for lead, text in steps.items()]
