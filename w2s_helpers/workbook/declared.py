"""Tell a notebook's parameters from the other variables that happen to have their names.

A later cell may well say `words = ["cat"]` or `for seed in range(6)`. If the start cell then runs again, those must
not count, while an edit of the parameters cell must. IPython's history of the cells that ran tells the two apart.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from ..machine.errors import InputError, unknown
from .parameters import Parameters, as_plain, is_plain, resolve


@dataclass
class Declared:
    """What one call of `start` found, from which the next call goes on."""

    values: dict[str, Any] = field(default_factory=dict)
    cells: list[set[str]] = field(default_factory=list)  # the parameters that each declaring cell set
    history_length: int = 0
    ignored: list[str] = field(default_factory=list)  # changed elsewhere, to what might be meant as a new value


class _Cell:
    """The global names that a cell binds and reads."""

    def __init__(self, source: str) -> None:
        self.assigned: dict[str, ast.expr | None] = {}  # with the expression, if it is that name's alone
        self.looped: set[str] = set()
        self.read: set[str] = set()
        try:
            tree = ast.parse(source)
        except SyntaxError:
            return
        for node in _global_nodes(tree):
            if isinstance(node, ast.Assign):
                for target in node.targets:
                    expression = node.value if isinstance(target, ast.Name) else None
                    self.assigned |= dict.fromkeys(_bound_by(target), expression)
            elif isinstance(node, ast.AnnAssign):
                self.assigned |= dict.fromkeys(_bound_by(node.target), node.value)
            elif isinstance(node, ast.AugAssign | ast.NamedExpr):
                self.assigned |= dict.fromkeys(_bound_by(node.target))
            elif isinstance(node, ast.For):
                self.looped.update(_bound_by(node.target))
            elif isinstance(node, ast.withitem) and node.optional_vars:
                self.looped.update(_bound_by(node.optional_vars))
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                self.read.add(node.id)

    @property
    def bound(self) -> set[str]:
        return self.assigned.keys() | self.looped

    def written_value(self, name: str) -> Any:
        """The value as the cell spells it, for when another cell has replaced it since."""
        try:
            return ast.literal_eval(self.assigned[name])  # type: ignore[arg-type]
        except ValueError:
            raise InputError(
                f"Another cell has changed {name}: run the parameters cell again, then this one."
            ) from None


def _global_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            yield child
            yield from _global_nodes(child)


def _bound_by(target: ast.expr) -> list[str]:
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def _bound_before_start(source: str) -> set[str]:
    """In the cell that calls `start`. What it binds after the call is no parameter."""
    call = re.search(r"^.*\bstart\(", source, re.MULTILINE)
    if not call:
        return _Cell(source).bound
    # The line of the call may be the whole body of a loop, which must still parse without it.
    indent = call[0][: len(call[0]) - len(call[0].lstrip())]
    return _Cell(f"{source[: call.start()]}{indent}pass").bound


def declared_parameters(
    namespace: Mapping[str, Any], fields: type[Parameters], earlier: Declared | None, run_names: Collection[str] = ()
) -> Declared:
    """Those of `fields` that the notebook declares. `run_names` are the variables that hold an earlier run."""
    names = fields.model_fields
    present = {
        name: namespace[name]
        for name in names
        if name in namespace and not callable(namespace[name]) and not isinstance(namespace[name], ModuleType)
    }
    history = namespace.get("In", [])
    if len(history) > 1:
        found = _from_history(present, history, earlier, run_names)
    elif earlier:
        # A script has no cells. It may give new values to the parameters that it declared at first.
        changed = {name: present[name] for name in earlier.values.keys() & present if _fits(name, present, fields)}
        found = Declared(earlier.values | changed)
    else:
        found = Declared(dict(present))
    found.values = {name: as_plain(name, value) for name, value in found.values.items() if name in names}
    for name, value in present.items():
        if is_plain(value) and not _is_same(value, found.values.get(name)):
            found.ignored.append(name)
    return found


def _fits(name: str, values: Mapping[str, Any], fields: type[Parameters]) -> bool:
    if isinstance(values[name], Iterator):  # looking would use it up
        return True
    try:
        resolve({name: as_plain(name, values[name])}, fields)
    except InputError:
        return False
    return True


def _is_same(value: Any, kept: Any) -> bool:
    return is_plain(kept) and as_plain("", value) == kept


def _from_history(
    present: dict[str, Any], history: Sequence[str], earlier: Declared | None, run_names: Collection[str]
) -> Declared:
    cells = [_Cell(source) for source in history[earlier.history_length if earlier else 0 : -1]]
    if earlier:
        values = dict(earlier.values)
        declaring = list(earlier.cells)
    else:  # a name that no cell binds came from `%run` or the like
        values = {name: value for name, value in present.items() if not any(name in cell.bound for cell in cells)}
        declaring = []

    for at, cell in enumerate(cells):
        sets = cell.assigned.keys() & present.keys()
        # A parameters cell that runs again, edited or not, sets most of what it set before.
        versions = [before for before in declaring if len(before & sets) > len(before) / 2]
        if not sets or (earlier and (not versions or cell.read & set(run_names))):
            continue
        if earlier:
            before = max(versions, key=lambda before: len(before & sets) / len(before | sets))
            declaring.remove(before)
            for name in before - sets:  # its line was deleted
                values.pop(name, None)
        declaring.append(sets)
        for name in sets:
            is_replaced = any(name in later.bound for later in cells[at + 1 :])
            values[name] = cell if is_replaced else present[name]

    values |= {name: present[name] for name in _bound_before_start(history[-1]) & present.keys()}
    values = {name: value.written_value(name) if isinstance(value, _Cell) else value for name, value in values.items()}
    return Declared(values, declaring, len(history))


def refuse_misspellings(history: Sequence[str], names: Collection[str]) -> None:
    """papermill only warns of a parameter that the notebook lacks, and then runs the default."""
    assigned: set[str] = set()
    for source in history:
        if source.startswith("# Parameters\n") and assigned:
            known = assigned | set(names)
            if wrong := sorted(_Cell(source).assigned.keys() - known):
                raise unknown("parameter", wrong[0], known)
            return
        assigned |= _Cell(source).assigned.keys()
