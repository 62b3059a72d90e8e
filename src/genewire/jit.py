"""The one way that kernels are compiled.

The disk cache does not notice an edit to a callee in another file, so kernels that call each other share a
file. A read-only array compiles a second specialisation: hand kernels writable, contiguous arrays.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import cgutils, codegen, compiler, event
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from genewire import progress

# Sums may be reordered, which lets loops vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


class _Compilations(event.Listener):
    """Tells the meter. numba announces only true compilations, a callee's within its caller's."""

    depth = 0

    def on_start(self, _: event.Event) -> None:
        self.depth += 1
        progress.compiling.set()

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1
        if not self.depth:
            progress.compiling.clear()


event.register("numba:compile", _Compilations())


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile on first call, without the GIL, and keep the code on disk where a folder is writable."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # numba found no folder to cache in
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))


def inner_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that makes no arrays, and so is spared counting references to those it is passed."""
    return kernel(function, _nrt=False)


class _Unoptimised(codegen.JITCodeLibrary):
    """Keeps a kernel as it was lowered. numba would optimise it and make machine code of it, and then do both
    again in each kernel above it."""

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # the copy that callers get
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _ForCallers(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, _: None, *others: Any) -> None:
        super().__init__(typing, target, _Unoptimised(target.codegen(), "leaf"), *others)


def leaf_kernel[Function: Callable[..., Any]](function: Function, **more: Any) -> Function:
    """An inner kernel that only other kernels call: it needs no wrapper for Python, nor a cache."""
    options: dict[str, Any] = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True} | more
    return cast(Function, numba.njit(pipeline_class=_ForCallers, **options)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A leaf kernel that is pasted into its callers: that saves compiling its callees once more."""
    return leaf_kernel(function, inline="always")


class _Reference(numba.types.Type):
    """A pointer to a named tuple, whose fields read as the tuple's do."""

    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(f"Reference({record})")


@register_model(_Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.record).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:  # type: ignore[override]
        return kind.record[kind.record.fields.index(name)]


@lower_getattr_generic(_Reference)
def _field(_context: Any, builder: Any, kind: _Reference, pointer: Any, name: str) -> Any:
    return builder.load(cgutils.gep_inbounds(builder, pointer, 0, kind.record.fields.index(name)))


def _referred(_: Any, record: Any) -> Any:
    """For an inner kernel to hand a named tuple on; the reference lasts until that kernel returns.

    The tuple itself is passed as a word for each shape and stride of each array, which is slow to compile.
    """
    return _Reference(record)(record), lambda _c, builder, _s, given: cgutils.alloca_once_value(
        builder, *given
    )


by_reference: Any = intrinsic(_referred)


def _marker(*attributes: str) -> Any:
    """A call that gives its kernel these attributes of LLVM."""

    def mark(context: Any, builder: Any, *_: Any) -> Any:
        for attribute in attributes:
            builder.function.attributes.add(attribute)
        return context.get_dummy_value()

    return intrinsic(lambda _: (numba.none(), mark))


# Both shorten the compile, most of which goes on copies of loops.
keep_apart: Any = _marker("noinline")  # a kernel of long loops is not copied to each place that calls it
keep_small: Any = _marker("noinline", "optsize")  # one of short loops is not unrolled either
