"""Reads another library's fit, and matches ids to the rows that it used."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import patsy

_REFUSAL = (
    "This bootstrap is for least squares. Pass one fit, with no penalty or instruments, of statsmodels' OLS or WLS, "
    "pyfixest's feols, or linearmodels' PanelOLS, PooledOLS, AbsorbingLS or IV2SLS."
)


@dataclass(frozen=True, kw_only=True)
class Fitted:
    """A regression on the rows that it used. `given` marks those among all the rows that the library was given."""

    y: Any
    X: Any
    names: list[Any]
    weights: Any
    absorb: Any = None
    clusters: Any = None
    given: Any
    index: pd.Index | None  # of the rows used, if the library kept it
    data: Any  # the columns that may be named
    is_unchanged: Callable[[], bool] = lambda: True

    def match(self, ids: Any) -> list[Any]:
        """An array for each column that `ids` names or holds, with an id for each row used."""
        if not self.is_unchanged():
            raise ValueError(
                "The model's data have been sorted or edited since the fit, so ids cannot be matched to its rows. "
                "Fit the model again."
            )
        return self.columns(ids)

    def columns(self, ids: Any) -> list[Any]:
        if isinstance(ids, str):
            if ids not in self.data:
                raise ValueError(f"The model's data have no column '{ids}'. Pass the ids themselves.")
            return [self._rows(self.data[ids])]
        if isinstance(ids, pd.DataFrame):
            ids = [each for _, each in ids.items()]
        if isinstance(ids, list | tuple) and len(ids) not in (len(self.y), len(self.given)):
            return [each for part in ids for each in self.columns(part)]
        rows = self._rows(ids)
        if isinstance(ids, pd.Series) and ids.name in self.data:
            found, own = pd.Series(rows), pd.Series(self._rows(self.data[ids.name]))
            if not found.equals(own) and found.value_counts().to_dict() == own.value_counts().to_dict():
                raise ValueError(f"'{ids.name}' is in another order than in the model's data. Pass its name instead.")
        return [rows]

    def _rows(self, ids: Any) -> Any:
        """pandas objects are matched by their index where that is possible, and all else by position."""
        if not isinstance(ids, pd.Series) or self.index is None:
            values = np.asanyarray(ids, dtype=None if hasattr(ids, "shape") else object)
            return values[self.given] if values.shape[:1] == self.given.shape else values
        if ids.index.equals(self.index):
            return ids.to_numpy()
        if len(ids) == len(self.given) and ids.index[self.given].equals(self.index):
            return ids.to_numpy()[self.given]
        if not (ids.index.is_unique and self.index.is_unique):
            raise ValueError("An index repeats, and the ids are not in the order of the model's rows. Pass an array.")
        return ids.reindex(self.index).to_numpy()


def read_model(fit: Any) -> Fitted:
    model = getattr(fit, "model", fit)
    kinds = {kind.__name__ for kind in type(model).__mro__}
    if "WLS" in kinds and "Regularized" not in type(fit).__name__:
        return _statsmodels(fit, model)
    if "Feols" in kinds and fit._method == "feols" and not fit._is_iv:
        return _pyfixest(fit)
    if type(model).__name__ in ("PanelOLS", "PooledOLS"):
        return _panel(fit, model)
    if "AbsorbingLS" in kinds or ("IV2SLS" in kinds and not model.endog.shape[1]):
        return _cross_section(fit, model)
    raise ValueError(_REFUSAL)


def _statsmodels(fit: Any, model: Any) -> Fitted:
    dropped = getattr(model.data, "missing_row_idx", [])
    given = ~np.isin(np.arange(len(model.endog) + len(dropped)), dropped)
    frame = getattr(model.data, "frame", {})
    found = Fitted(
        y=model.endog,
        X=model.exog,
        names=model.exog_names,
        weights=None if np.all(model.weights == 1) else np.broadcast_to(model.weights, model.endog.shape),
        given=given,
        index=model.data.row_labels,
        data=frame,
        is_unchanged=lambda: not isinstance(frame, pd.DataFrame) or _formula_still_fits(model, frame, given),
    )
    groups = getattr(fit, "cov_kwds", {}).get("groups")
    return found if groups is None else replace(found, clusters=replace(found, data={}).columns(groups))


def _formula_still_fits(model: Any, frame: pd.DataFrame, given: Any) -> bool:
    """statsmodels keeps the user's own frame, not a copy. This evaluates the formula on that frame again."""
    rows = model.data.row_labels
    if not frame.index.is_unique:
        frame, rows = frame.reset_index(drop=True), np.flatnonzero(given)
    spec = getattr(model.data, "model_spec", None) or model.data.design_info
    if isinstance(spec, patsy.DesignInfo):
        try:
            pairs = [(patsy.build_design_matrices([spec], frame, return_type="dataframe")[0], model.exog)]
        except patsy.PatsyError:
            return False
    else:  # formulaic keeps no function of the user's, and patsy none that only the outcome calls
        pairs = []
        with suppress(Exception):
            pairs.append((spec.get_model_matrix(frame), model.exog))
    with suppress(patsy.PatsyError):
        name, known = model.endog_names, patsy.EvalEnvironment([{"np": np, "numpy": np}])
        formula = f"0 + Q({name!r})" if name in frame else f"0 + {name}"
        pairs.append((patsy.dmatrix(formula, frame, eval_env=known, return_type="dataframe").iloc[:, -1], model.endog))
    if not pairs:
        raise ValueError("The formula cannot be checked against the model's data. Use columns in place of functions.")
    return all(np.allclose(now.reindex(rows), then, rtol=1e-6, atol=1e-12 * np.abs(then).max()) for now, then in pairs)


def _pyfixest(fit: Any) -> Fitted:
    """pyfixest numbers its rows afresh. It keeps y and X weighted and roughly demeaned, and we finish the demeaning."""
    if not all(hasattr(fit, name) for name in ("_data", "_X", "_Y")):
        raise ValueError("This fit has not kept its data. Fit it with lean=False and store_data=True.")
    if fit._has_weights and fit._weights_type != "aweights":
        raise ValueError("Frequency weights are not supported. Repeat each row, or pass weights_type='aweights'.")
    root, data = np.sqrt(fit._weights), fit._data
    return Fitted(
        y=fit._Y_untransformed.to_numpy(),
        X=fit._X / root,
        names=fit._coefnames,
        weights=fit._weights if fit._has_weights else None,
        absorb=fit._fe.to_numpy() if fit._has_fixef else None,
        clusters=[data[name].to_numpy() for name in fit._clustervar] if fit._is_clustered else None,
        given=np.isin(np.arange(len(data) + len(fit._na_index)), data.index),
        index=None,
        data=data,
    )


def _panel(fit: Any, model: Any) -> Fitted:
    index, given = model.dependent.index, np.array(model.not_null).ravel()
    if model._singleton_index is not None:
        given[given] = ~model._singleton_index
    covariance = getattr(getattr(fit, "_deferred_cov", None), "__self__", None)
    return Fitted(
        y=model.dependent.values2d,
        X=model.exog.values2d,
        names=model.exog.vars,
        weights=model.weights.values2d,
        absorb=model._collect_effects() if getattr(model, "_has_effect", False) else None,
        clusters=getattr(covariance, "_clusters", None),
        given=given,
        index=index,
        data=index.to_frame(),
    )


def _cross_section(fit: Any, model: Any) -> Fitted:
    effects = pd.DataFrame()
    if hasattr(model, "_absorb_inter"):
        if model._absorb_inter.cont.shape[1] or model._interaction_list:
            raise ValueError("Only categorical effects can be absorbed. Make the continuous ones regressors.")
        effects = model._absorb_inter.cat
    given, weights = ~np.asarray(model._drop_locs), model.weights.ndarray
    return Fitted(
        y=model.dependent.ndarray,
        X=model.exog.ndarray,
        names=model.exog.cols,
        weights=weights[given] if len(weights) == len(given) else weights,
        absorb=None if effects.empty else effects.to_numpy(),
        clusters=getattr(fit, "cov_config", {}).get("clusters"),
        given=given,
        index=model.dependent.pandas.index,
        data=effects,
    )
