"""Runs a command, and holds what it gives."""

import html
import json
import numbers
import os
import sys
import warnings
import weakref
from collections.abc import Collection
from typing import Any

import numpy as np

from . import _engine, _inputs
from ._engine import Array, Request
from ._errors import DataWarning, InputError, TrustWarning
from ._inputs import Data, Link, Oracle, Path


class Model:
    """A fitted model, as `load` reads it from the file of `save` or `fit --save`."""

    def __init__(self, reply: dict[str, Any], link: Link | None = None) -> None:
        self._file, self._link = reply["Model"], link
        self._coefficients = [_engine.copy(span) for span in reply["Coefficients"]]

    @property
    def x(self) -> Array:
        """The coefficients, with a last axis for the problems if there are several."""
        file = json.loads(self._file)
        dtype = np.complex128 if file.get("complex") else np.float64
        each = [c.view(dtype).reshape(file["unknowns"], -1) for c in self._coefficients]
        units = max(x.shape[1] for x in each)
        gaps = [((0, 0), (0, units - x.shape[1])) for x in each]
        x = np.stack(
            [np.pad(x, gap, constant_values=np.nan) for x, gap in zip(each, gaps)], -1
        )
        return x.squeeze(tuple(axis for axis in (1, 2) if x.shape[axis] == 1))

    def predict(self, design: Data = None, **options: Any) -> Array:
        """Return the expected observations for new rows, as `anchored.predict` does."""
        from ._commands import predict

        return predict(self, design, **options)

    def save(self, path: Path) -> None:
        """Write the file that `load` and the command line read."""
        if self._link is not None:
            raise InputError("no file can hold a link of your own: pickle the result")
        request = Request("save")
        request.options["path"] = os.fsdecode(path)
        request.arrays["model"] = self._describe()
        with request.send():
            pass

    def _describe(self) -> _inputs.Description:
        file = json.loads(self._file)
        for fit, coefficients in zip(file["fits"], self._coefficients):
            fit["coefficients"] = coefficients.tolist()
        return {"Kind": "model", "Model": json.dumps(file)}

    def __repr__(self) -> str:
        file = json.loads(self._file)
        name = "custom" if self._link else file["fits"][0]["model"]["name"]
        return f"<anchored.Model: {name}, {file['unknowns']} unknowns>"


class Result:
    """The outcome of a command.

    Its attributes are the command's JSON fields, such as `verdict` or `status`, and its
    arrays, such as the estimate `x`. It prints as the summary, and shows as the report
    in a notebook.
    """

    #: The estimate. `solve` and `diagnose` leave None where there is no point.
    x: Array
    #: False where the command line would exit with 3.
    trusted: bool

    def __init__(self, reply: dict[str, Any], model: Model | None) -> None:
        self._page, self._html = reply["Page"], ""
        if self._page:
            weakref.finalize(self, _engine.forget, self._page)
        self._text, self._fields, self._model = reply["Text"], reply["Fields"], model
        self.trusted = not reply["Unproven"]
        vars(self).update({"x": None}, **self._fields)
        for name, a in reply["Arrays"].items():
            dtype = ("fF" if a["Single"] else "dD")[a["Complex"]]
            setattr(self, name, _engine.copy(a["Data"], dtype).reshape(a["Shape"]))

    def __getattr__(self, name: str) -> Any:
        known = ", ".join(key for key in vars(self) if not key.startswith("_"))
        raise AttributeError(f"this result has no {name!r}; it has {known}")

    def __repr__(self) -> str:
        return str(self._text.rstrip("\n"))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_page": 0}

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that the command line prints under --json."""
        return dict(self._fields)

    def to_html(self) -> str:
        """Return the report as a web page.

        It is drawn when first asked for: a result pickled before then has only its
        summary. The plots of residuals need a notebook, or the keyword `report`.
        """
        if self._page and not self._html:
            request = Request("html")
            request.body["Page"] = self._page
            with request.send() as reply:
                self._html = reply["Text"]
        return self._html or f"<pre>{html.escape(self._text)}</pre>"

    def _repr_html_(self) -> str:
        page = self.to_html()
        if "<figure>" not in page:
            return f"<pre>{html.escape(self._text)}</pre>"
        # A frame keeps the page's styles out of the notebook.
        style = "width: 100%; height: 48em; border: 0; resize: vertical"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'

    def predict(self, design: Data = None, **options: Any) -> Array:
        """Return the expected observations for new rows, as `anchored.predict` does."""
        return _model_of(self).predict(design, **options)

    def save(self, path: Path) -> None:
        """Write the model, for `anchored.load` and the command line."""
        _model_of(self).save(path)


def _model_of(source: object) -> Model:
    if isinstance(source, str | os.PathLike):
        return load(source)
    model = source._model if isinstance(source, Result) else source
    if not isinstance(model, Model):
        raise InputError(
            "this needs a model: a result with an estimate on a design, or its file"
        )
    return model


def load(path: Path) -> Model:
    """Read a model that `save` or `anchored fit --save` wrote, in any release."""
    request = Request("load")
    request.options["path"] = _inputs.text_of("path", path)
    with request.send() as reply:
        return Model(reply)


def run(command: str, keywords: dict[str, Any], inputs: Collection[str]) -> Result:
    """Run a command. `inputs` names the keywords that take data."""
    given = {k: v for k, v in keywords.items() if v is not None and v is not False}
    if "target" in given and given.keys() & {"table", "design", "obs"} == {"design"}:
        given["table"] = given.pop("design")
    return _send(Request(command), given, inputs)


def predictions(
    command: str, keywords: dict[str, Any], inputs: Collection[str]
) -> Array:
    given = {k: v for k, v in keywords.items() if v is not None and v is not False}
    request, model = Request(command), _model_of(given.pop("model", None))
    if isinstance(keywords["model"], str | os.PathLike):
        given["model"] = keywords["model"]  # so that no output replaces that file
    else:
        request.arrays["model"] = model._describe()
    rows = given.get("design")
    if "table" not in given and (
        _inputs.is_table(rows) or isinstance(rows, str | os.PathLike)
    ):
        given["table"] = given.pop("design")
    if model._link and "out" in given:
        raise InputError(
            "`out` cannot go with a link of your own: save what predict returns"
        )
    y: Array = _send(request, given, inputs).y
    return np.asarray(model._link.value(y)) if model._link else y


def _warn(text: str, category: type[Warning]) -> None:
    """Warn at the line that called into the package."""
    level = 1
    while sys._getframe(level - 1).f_globals.get("__package__") == __package__:
        level += 1
    warnings.warn(text, category, stacklevel=level)


def _send(request: Request, given: dict[str, Any], inputs: Collection[str]) -> Result:
    link = given.pop("model") if isinstance(given.get("model"), Link) else None
    if link:
        request.body["Link"] = _inputs.describe_link(request, link)
    for keyword, value in given.items():
        name = keyword.replace("_", "-")
        if keyword not in inputs or isinstance(value, str | os.PathLike | numbers.Real):
            request.options[name] = _inputs.text_of(keyword, value)
        elif isinstance(value, Oracle):
            request.arrays[name] = _inputs.describe_oracle(
                request, value, given.get("obs")
            )
        else:
            request.arrays[name] = _inputs.describe(request, keyword, value)
    with request.send() as reply:
        predicts = reply["Model"] and not isinstance(given.get("design"), Oracle)
        result = Result(reply, Model(reply, link) if predicts else None)
    for text in reply["Warnings"] or ():
        _warn(text, DataWarning)
    if not result.trusted:
        fields = reply["Fields"]
        outcome = fields.get("status") or fields["verdict"]
        why = fields.get("advice") or fields.get("reason") or "see the summary"
        _warn(f"{outcome}: {why}", TrustWarning)
    return result
