"""Compare three classifiers of breast tumours with scikit-learn's tools."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import Pipeline

from pyrglm.sklearn import GlmnetClassifier, GrpregClassifier, SpcaTransformer

x, y = load_breast_cancer(return_X_y=True, as_frame=True)
train_x, test_x, train_y, test_y = train_test_split(x, y, stratify=y, random_state=0)

# Ten properties of the cells, each as a mean, a standard error and a worst value.
properties = [name.removeprefix("mean ") for name in x.columns[:10]] * 3
grid = {"nlambda": 20, "lambda_min_ratio": 0.01}  # each classifier chooses its own lambda

pipeline = Pipeline([("reduce", "passthrough"), ("classify", GlmnetClassifier(**grid))])
candidates = [
    {"classify__alpha": [0.5, 1]},
    {"classify": [GrpregClassifier(group=properties, **grid)]},
    {"reduce": [SpcaTransformer(n_components=5, lambda_=0.005, scale=True)]},
]
search = GridSearchCV(pipeline, candidates, scoring="neg_log_loss", cv=3).fit(train_x, train_y)

names = ["elastic net", "lasso", "group lasso", "lasso on sparse components"]
for name, score in zip(names, search.cv_results_["mean_test_score"], strict=True):
    print(f"{name:>26}: log loss {-score:.3f}")
print(f"\nThe best one's test accuracy: {search.best_estimator_.score(test_x, test_y):.3f}")

# An estimator keeps the function's result, with its plots.
lasso = GlmnetClassifier(**grid).fit(train_x, train_y)
lasso.result_.plot().figure.savefig("pipeline.png")
print("Wrote pipeline.png")
