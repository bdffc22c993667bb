"""Sparse components of R's pitprops and of S&P 500 returns. It needs R, elasticnet and huge."""

import numpy as np
import pandas as pd

import pyrglm
import reference_r

# The correlations of 13 measurements of pit props, with the counts of Zou, Hastie and Tibshirani.
names = (
    "topdiam length moist testsg ovensg ringtop ringbut bowmax bowdist whorls clear knots diaknot"
)
pitprops = pd.DataFrame(reference_r.dataset("pitprops", "elasticnet"), columns=names.split())
fit = pyrglm.enet_spca(pitprops, 6, [7, 4, 4, 1, 1, 1], type="Gram", sparse="varnum")
print(f"{fit}\n\n{fit.coef().round(3)}")

# Daily log returns of 452 stocks. The prices are not adjusted for splits, so extremes are clipped.
stocks = reference_r.dataset("stockdata", "huge")
tickers, sectors, _ = stocks["info"].T
returns = pd.DataFrame(np.diff(np.log(stocks["data"]), axis=0).clip(-0.1, 0.1), columns=tickers)
fit = pyrglm.spca(returns, k=5, alpha=1e-3, scale=True)
print(f"\n{fit}\n\nThe stocks of each component, by sector:")
print((fit.coef() != 0).groupby(sectors).sum())
fit.plot().figure.savefig("stocks.png", dpi=120)
print("\nWrote stocks.png")
