"""The works that a report may cite, numbered in the order in which it does."""

from bayesgui._presenting.sentences import CITATION

REFERENCES = {
    "censored sampling": f"{CITATION} [Venue and year to be added by the authors.]",
    "obc": "Dalton LA, Dougherty ER. Optimal classifiers with minimum expected error within a Bayesian framework—Part "
    "I: Discrete and Gaussian models. Pattern Recognit. 2013;46(5):1301–1314.",
    "rms I": "Dalton LA, Dougherty ER. Exact sample conditioned MSE performance of the Bayesian MMSE estimator for "
    "classification error—Part I: Representation. IEEE Trans Signal Process. 2012;60(5):2575–2587.",
    "rms II": "Dalton LA, Dougherty ER. Exact sample conditioned MSE performance of the Bayesian MMSE estimator for "
    "classification error—Part II: Consistency and performance analysis. IEEE Trans Signal Process. "
    "2012;60(5):2588–2603.",
    "bayesian estimate": "Dalton LA, Dougherty ER. Application of the Bayesian MMSE estimator for classification error "
    "to gene expression microarray data. Bioinformatics. 2011;27(13):1822–1831.",
    "ambroise": "Ambroise C, McLachlan GJ. Selection bias in gene extraction on the basis of microarray "
    "gene-expression data. Proc Natl Acad Sci USA. 2002;99(10):6562–6566.",
    "benjamini": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. J R Stat Soc Series B. 1995;57(1):289–300.",
    "brier": "Brier GW. Verification of forecasts expressed in terms of probability. Mon Weather Rev. 1950;78(1):1–3.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics. 1988;44(3):837–845.",
    "cuzick": "Cuzick J. A Wilcoxon-type test for trend. Stat Med. 1985;4(1):87–90.",
    "dempster": "Dempster AP, Laird NM, Rubin DB. Maximum likelihood from incomplete data via the EM algorithm. J R "
    "Stat Soc Series B. 1977;39(1):1–38.",
    "dunn": "Dunn OJ. Multiple comparisons using rank sums. Technometrics. 1964;6(3):241–252.",
    "efron": "Efron B. Estimating the error rate of a prediction rule: improvement on cross-validation. J Am Stat "
    "Assoc. 1983;78(382):316–331.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat. 1979;6(2):65–70.",
    "janes": "Janes H, Pepe MS. Adjusting for covariates in studies of diagnostic, screening, or prognostic markers: "
    "an old concept in a new setting. Am J Epidemiol. 2008;168(1):89–97.",
    "kruskal": "Kruskal WH, Wallis WA. Use of ranks in one-criterion variance analysis. J Am Stat Assoc. "
    "1952;47(260):583–621.",
    "mann": "Mann HB, Whitney DR. On a test of whether one of two random variables is stochastically larger than the "
    "other. Ann Math Stat. 1947;18(1):50–60.",
    "newcombe": "Newcombe RG. Confidence intervals for an effect size measure based on the Mann-Whitney statistic. "
    "Part 2: asymptotic methods and evaluation. Stat Med. 2006;25(4):559–573.",
    "obuchowski": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics. 1997;53(2):567–578.",
    "pocock": "Pocock SJ. Group sequential methods in the design and analysis of clinical trials. Biometrika. "
    "1977;64(2):191–199.",
    "remark": "McShane LM, Altman DG, Sauerbrei W, Taube SE, Gion M, Clark GM. Reporting recommendations for tumor "
    "marker prognostic studies (REMARK). J Natl Cancer Inst. 2005;97(16):1180–1184.",
    "cox": "Cox DR. Regression models and life-tables. J R Stat Soc Series B. 1972;34(2):187–220.",
    "harrell": "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of medical tests. JAMA. "
    "1982;247(18):2543–2546.",
    "kaplan": "Kaplan EL, Meier P. Nonparametric estimation from incomplete observations. J Am Stat Assoc. "
    "1958;53(282):457–481.",
    "schmidli": "Schmidli H, Gsteiger S, Roychoudhury S, O'Hagan A, Spiegelhalter D, Neuenschwander B. Robust "
    "meta-analytic-predictive priors in clinical trials with historical control information. Biometrics. "
    "2014;70(4):1023–1032.",
    "scikit-learn": "Pedregosa F, Varoquaux G, Gramfort A, et al. Scikit-learn: machine learning in Python. J Mach "
    "Learn Res. 2011;12:2825–2830.",
    "simel": "Simel DL, Samsa GP, Matchar DB. Likelihood ratios with confidence: sample size estimation for diagnostic "
    "test studies. J Clin Epidemiol. 1991;44(8):763–770.",
    "stard": "Bossuyt PM, Reitsma JB, Bruns DE, et al. STARD 2015: an updated list of essential items for reporting "
    "diagnostic accuracy studies. BMJ. 2015;351:h5527.",
    "tripod": "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting clinical "
    "prediction models that use regression or machine learning methods. BMJ. 2024;385:e078378.",
    "two groups": "Efron B. Microarrays, empirical Bayes and the two-groups model. Stat Sci. 2008;23(1):1–22.",
    "vickers": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. "
    "Med Decis Making. 2006;26(6):565–574.",
    "wilcoxon": "Wilcoxon F. Individual comparisons by ranking methods. Biometrics Bull. 1945;1(6):80–83.",
    "wilson": "Wilson EB. Probable inference, the law of succession, and statistical inference. J Am Stat Assoc. "
    "1927;22(158):209–212.",
    "yang": "Yang D, Dalton JE. A unified approach to measuring the effect size between two groups using SAS. SAS "
    "Global Forum. 2012; paper 335.",
    "youden": "Youden WJ. Index for rating diagnostic tests. Cancer. 1950;3(1):32–35.",
}


class Citations:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, *keys: str) -> str:
        """Cite these works, and return their numbers as text such as "[2, 3]"."""
        numbers = sorted(self._numbers.setdefault(key, len(self._numbers) + 1) for key in keys)
        return f"[{', '.join(map(str, numbers))}]"

    def has(self, key: str) -> bool:
        return key in self._numbers

    @property
    def works(self) -> list[str]:
        return [REFERENCES[key] for key in self._numbers]
