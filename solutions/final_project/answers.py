"""Model-written answers in the styles that learners use. They test the checks."""

from autograder.authoring.answers import right, wrong

ANSWERS = [
    right("birds_per_year", "value-counts", 'birds_per_year = penguins["year"].value_counts()'),
    right(
        "birds_per_year",
        "dict",
        'birds_per_year = {year: len(rows) for year, rows in penguins.groupby("year")}',
    ),
    wrong(
        "birds_per_year",
        "with-a-mass",
        'birds_per_year = penguins.groupby("year")["body_mass_g"].count()',
        hint="gaps",
    ),
    right(
        "species_means",
        "masks",
        """
        def species_means(birds, column):
            return {name: np.nanmean(birds[birds.species == name][column]) for name in set(birds.species)}
        """,
    ),
    right(
        "species_means",
        "pivot",
        """
        def species_means(birds, column):
            return birds.pivot_table(index="species", values=column)
        """,
    ),
    right(
        "species_means",
        "labels-in-a-column",
        """
        def species_means(birds, column):
            return birds.groupby("species", as_index=False)[column].mean()
        """,
    ),
    right(
        "species_means",
        "sorted",
        """
        def species_means(birds, column):
            return birds.groupby("species").mean(numeric_only=True)[column].sort_values()
        """,
    ),
    wrong(
        "species_means",
        "drops-too-many",
        """
        def species_means(birds, column):
            return birds.dropna().groupby("species")[column].mean()
        """,
        hint="`subset`",
    ),
    wrong(
        "species_means",
        "medians",
        """
        def species_means(birds, column):
            return birds.groupby("species")[column].median()
        """,
        hint="medians",
    ),
    wrong(
        "species_means",
        "gaps-as-zero",
        """
        def species_means(birds, column):
            return birds.groupby("species")[column].sum() / birds.groupby("species").size()
        """,
        hint="as 0",
    ),
    wrong(
        "species_means",
        "always-mass",
        """
        def species_means(birds, column):
            return birds.groupby("species")["body_mass_g"].mean()
        """,
        hint="`column`",
    ),
    wrong(
        "species_means",
        "quoted",
        """
        def species_means(birds, column):
            return birds.groupby("species")["column"].mean()
        """,
        hint="quotes",
    ),
    wrong(
        "species_means",
        "islands",
        """
        def species_means(birds, column):
            return birds.groupby("island")[column].mean()
        """,
        hint="by species",
    ),
    wrong(
        "species_means",
        "our-penguins",
        """
        def species_means(birds, column):
            return penguins.groupby("species")[column].mean()
        """,
        hint="`birds`",
    ),
    wrong(
        "species_means",
        "no-labels",
        """
        def species_means(birds, column):
            return list(birds.groupby("species")[column].mean())
        """,
        hint="labels",
    ),
    wrong(
        "species_means",
        "rounded",
        """
        def species_means(birds, column):
            return birds.groupby("species")[column].mean().round(2)
        """,
        hint="rounded",
    ),
    right(
        "bill_slopes",
        "scipy",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            return birds.groupby("species").apply(
                lambda group: stats.linregress(group.bill_length_mm, group.bill_depth_mm).slope
            )
        """,
    ),
    right(
        "bill_slopes",
        "covariance",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = x.cov(y) / x.var()
            return slopes
        """,
    ),
    right(
        "bill_slopes",
        "statsmodels",
        """
        import statsmodels.formula.api as smf

        def bill_slopes(birds):
            fits = {
                name: smf.ols("bill_depth_mm ~ bill_length_mm", group).fit()
                for name, group in birds.groupby("species")
            }
            return {name: fit.params["bill_length_mm"] for name, fit in fits.items()}
        """,
    ),
    right(
        "bill_slopes",
        "scikit-learn",
        """
        from sklearn.linear_model import LinearRegression

        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = LinearRegression().fit(x.to_frame(), y).coef_
            return slopes
        """,
    ),
    wrong(
        "bill_slopes",
        "swapped",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(y, x, 1)[0]
            return slopes
        """,
        hint="swapped",
    ),
    wrong(
        "bill_slopes",
        "intercepts",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(x, y, 1)[1]
            return slopes
        """,
        hint="intercepts",
    ),
    wrong(
        "bill_slopes",
        "both-numbers",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(x, y, 1)
            return slopes
        """,
        hint="slope alone",
    ),
    wrong(
        "bill_slopes",
        "correlations",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = x.corr(y)
            return slopes
        """,
        hint="correlations",
    ),
    wrong(
        "bill_slopes",
        "drops-too-many",
        """
        def bill_slopes(birds):
            birds = birds.dropna()
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(x, y, 1)[0]
            return slopes
        """,
        hint="`subset`",
    ),
    wrong(
        "bill_slopes",
        "gaps-left",
        """
        def bill_slopes(birds):
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = stats.linregress(x, y).slope
            return slopes
        """,
        hint="gap",
    ),
    wrong(
        "bill_slopes",
        "gaps-left-for-polyfit",
        """
        def bill_slopes(birds):
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(x, y, 1)[0]
            return slopes
        """,
        hint="gap",
    ),
    wrong(
        "bill_slopes",
        "gaps-as-zero",
        """
        def bill_slopes(birds):
            birds = birds.fillna({"bill_length_mm": 0, "bill_depth_mm": 0})
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(x, y, 1)[0]
            return slopes
        """,
        hint="as 0",
    ),
    wrong(
        "bill_slopes",
        "one-line",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(birds["bill_length_mm"], birds["bill_depth_mm"], 1)[0]
            return slopes
        """,
        hint="same slope",
    ),
    wrong(
        "bill_slopes",
        "our-penguins",
        """
        def bill_slopes(birds):
            slopes = {}
            for name, group in measured.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(x, y, 1)[0]
            return slopes
        """,
        hint="`birds`",
    ),
    wrong(
        "bill_slopes",
        "three-species",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in [(s, birds[birds.species == s]) for s in ["Adelie", "Chinstrap", "Gentoo"]]:
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = np.polyfit(x, y, 1)[0]
            return slopes
        """,
        hint="species",
    ),
    wrong(
        "bill_slopes",
        "rounded",
        """
        def bill_slopes(birds):
            birds = birds.dropna(subset=["bill_length_mm", "bill_depth_mm"])
            slopes = {}
            for name, group in birds.groupby("species"):
                x, y = group["bill_length_mm"], group["bill_depth_mm"]
                slopes[name] = round(np.polyfit(x, y, 1)[0], 3)
            return slopes
        """,
        hint="rounded",
    ),
    right(
        "predict_mass",
        "merge",
        """
        def predict_mass(known, new):
            means = known.groupby(["species", "sex"], as_index=False)["body_mass_g"].mean()
            return new.merge(means, how="left")["body_mass_g"]
        """,
    ),
    right(
        "predict_mass",
        "lines-by-group",
        """
        def predict_mass(known, new):
            parts = []
            for key, group in new.groupby(["species", "sex"]):
                alike = known.groupby(["species", "sex"]).get_group(key)
                fit = stats.linregress(alike["flipper_length_mm"], alike["body_mass_g"])
                parts.append(fit.intercept + fit.slope * group["flipper_length_mm"])
            return pd.concat(parts)
        """,
    ),
    right(
        "predict_mass",
        "numpy",
        """
        def predict_mass(known, new):
            def inputs(birds):
                return pd.get_dummies(birds[new.columns]).to_numpy(float)

            return inputs(new) @ np.linalg.lstsq(inputs(known), known["body_mass_g"])[0]
        """,
    ),
    right(
        "predict_mass",
        "statsmodels",
        """
        import statsmodels.formula.api as smf

        def predict_mass(known, new):
            return smf.ols("body_mass_g ~ species + sex + flipper_length_mm", known).fit().predict(new)
        """,
    ),
    right(
        "predict_mass",
        "scikit-learn",
        """
        from sklearn.linear_model import LinearRegression

        def predict_mass(known, new):
            model = LinearRegression().fit(pd.get_dummies(known[new.columns]), known[["body_mass_g"]])
            return model.predict(pd.get_dummies(new))
        """,
    ),
    wrong(
        "predict_mass",
        "flipper-line",
        """
        def predict_mass(known, new):
            slope, intercept = np.polyfit(known["flipper_length_mm"], known["body_mass_g"], 1)
            return intercept + slope * new["flipper_length_mm"]
        """,
        hint="under 350",
    ),
    wrong(
        "predict_mass",
        "bill-line",
        """
        def predict_mass(known, new):
            slope, intercept = np.polyfit(known["bill_length_mm"], known["body_mass_g"], 1)
            return intercept + slope * new["bill_length_mm"]
        """,
        hint="under 450",
    ),
    wrong(
        "predict_mass",
        "lazy",
        """
        def predict_mass(known, new):
            return np.full(len(new), known["body_mass_g"].mean())
        """,
        hint="same mass",
    ),
    wrong(
        "predict_mass",
        "our-penguins",
        """
        def predict_mass(known, new):
            slope, intercept = np.polyfit(complete["flipper_length_mm"], complete["body_mass_g"], 1)
            return intercept + slope * new["flipper_length_mm"]
        """,
        hint="`known`",
    ),
    wrong(
        "predict_mass",
        "peeks",
        """
        def predict_mass(known, new):
            return later_masses
        """,
        hint="`new`",
    ),
    wrong(
        "predict_mass",
        "known-birds",
        """
        def predict_mass(known, new):
            return known.groupby(["species", "sex"])["body_mass_g"].transform("mean")
        """,
        hint="`new`",
    ),
    wrong(
        "predict_mass",
        "reordered",
        """
        def predict_mass(known, new):
            means = known.groupby(["species", "sex"], as_index=False)["body_mass_g"].mean()
            return np.sort(new.merge(means)["body_mass_g"])
        """,
        hint="order",
    ),
    wrong(
        "predict_mass",
        "kilograms",
        """
        def predict_mass(known, new):
            means = known.groupby(["species", "sex"], as_index=False)["body_mass_g"].mean()
            return new.merge(means, how="left")["body_mass_g"] / 1000
        """,
        hint="grams",
    ),
    wrong(
        "predict_mass",
        "the-model",
        """
        def predict_mass(known, new):
            return stats.linregress(known["flipper_length_mm"], known["body_mass_g"])
        """,
        hint="`new`",
    ),
    wrong(
        "bill_slopes",
        "covariance-with-gaps",
        """
        def bill_slopes(birds):
            return birds.groupby("species").apply(
                lambda group: group.bill_length_mm.cov(group.bill_depth_mm) / group.bill_length_mm.var()
            )
        """,
        hint="covariance skips",
    ),
    wrong(
        "predict_mass",
        "swapped-coefs",
        """
        def predict_mass(known, new):
            a, b = np.polyfit(known.flipper_length_mm, known.body_mass_g, 1)
            return a + b * new.flipper_length_mm
        """,
        hint="slope first",
    ),
    wrong(
        "predict_mass",
        "predicts-known",
        """
        def predict_mass(known, new):
            m = known.groupby(["species", "sex"])["body_mass_g"].mean()
            out = []
            for i, b in known.iterrows():
                out.append(m[b["species"], b["sex"]])
            return out
        """,
        hint="for the known birds",
    ),
    wrong(
        "species_means",
        "case",
        """
        def species_means(birds, column):
            return birds.groupby("Species")[column].mean()
        """,
        hint="Did you mean",
    ),
    wrong(
        "species_means",
        "dropna-earns-half",
        'def species_means(birds, column): return birds.dropna().groupby("species")[column].mean()',
        hint="subset",
        share=0.5,
    ),
    wrong(
        "predict_mass",
        "fitted-to-the-notebooks-birds",
        """
        def predict_mass(known, new):
            means = earlier_birds.groupby(["species", "sex"])["body_mass_g"].mean()
            return [means[bird["species"], bird["sex"]] for _, bird in new.iterrows()]
        """,
        hint="Fit your model to `known`",
        share=0.5,
    ),
    wrong(
        "predict_mass",
        "reads-the-real-masses",
        "def predict_mass(known, new): return later_masses[: len(new)].to_numpy()",
        share=0,
    ),
]
