"""A peer: the rules of `graphs` through MLIR's Python bindings, as a user of those would run them.

    python bindings.py MODULE [RULES]

With RULES, a file of PDL, it uses `PDLModule`. Without, the same rules are Python callbacks.
"""

import sys
from types import ModuleType

from iree.compiler import ir, rewrite


def _definition(value, name):
    owner = value.owner
    return owner if not isinstance(owner, ir.Block) and owner.name == name else None


# A callback returns true if it did not match.
def _without(identity):
    def callback(op, rewriter):
        constant = _definition(op.operands[1], "bits.const")
        if constant is None or constant.attributes["value"].value != identity:
            return True
        return rewriter.replace_op(op, [op.operands[0]])

    return callback


def _not_not(op, rewriter):
    inner = _definition(op.operands[0], "bits.not")
    return inner is None or rewriter.replace_op(op, [inner.operands[0]])


def _expand_clear(op, rewriter):
    (x, y), types = op.operands, [op.result.type]
    with rewriter.ip, op.location:
        mask = ir.Operation.create("bits.not", types, [y])
        rewriter.replace_op(op, ir.Operation.create("bits.and", types, [x, mask.result]))


def _callbacks():
    # Or the bindings try to import the dialect each time that they wrap one of its ops.
    sys.modules["iree.compiler.dialects.bits"] = ModuleType("bits")
    patterns = rewrite.RewritePatternSet()
    patterns.add("bits.or", _without(0), 2)
    patterns.add("bits.and", _without(-1), 2)
    patterns.add("bits.not", _not_not)
    patterns.add("bits.clear", _expand_clear)
    return patterns


def main(path, rules=None):
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        pdl = rules and ir.Module.parseFile(rules)  # it must outlive the patterns
        patterns = rewrite.PDLModule(pdl) if rules else _callbacks()
        module = ir.Module.parseFile(path)
        rewrite.apply_patterns_and_fold_greedily(module, patterns.freeze())
        sys.stdout.write(str(module))


if __name__ == "__main__":
    main(*sys.argv[1:])
