"""The sizes past which input is refused. docs/performance.md lists them for users."""

REGION_DEPTH = 1_000
BRACKET_DEPTH = 500
ATTRIBUTE_DEPTH = 100
AFFINE_DEPTH = 200  # a longer expression is compared as text, and proves nothing
ALIAS_DEPTH = 100
ALIAS_GROWTH = 4_000_000  # characters that an expanded alias may have beyond its file's length
NUMBER_DIGITS = 1_000
NUMBER_BITS = 3 * NUMBER_DIGITS  # of a number that a rule computes
RESULTS = 100_000
BODY_OPS = 1_000  # a larger or deeper body has no outline, so nothing is proved of it
BODY_DEPTH = 20
PRODUCT_STEPS = 64  # values that are looked at for one product; what is left stays whole

EXPRESSION_DEPTH = 100
TERM_DEPTH = 120
TERM_SIZE = 50_000
COMPUTED_LENGTH = 1_000_000
INCLUDE_DEPTH = 32
PATTERNS = 20_000
FAMILY_STEPS = 100_000
EXPANSION_STEPS = 30_000  # beyond one for each character, and those for each pattern and row
EXPANSION_PER_PATTERN = 8_000
EXPANSION_PER_ROW = 50
COMMUTATIVE_OPS = 8
PDL_PATTERNS = 256  # that `convert --to pdl` writes for one pattern
PDL_CASES = 2_048  # that it tries for one, with those that turn out never to match
PDL_VALUES = 1_000  # operands or results of one op there
FOLDED_ELEMENTS = 1_024  # of a constant that is no splat, for `side_by_side`
LOOP_STEPS = 10_000
PARAMETER_COMBINATIONS = 1_024
EXPORTED_ENTRIES = 2_000  # that one pattern may become in a tuning spec
EXPORTED_DIVISOR = 1 << 40
CONSTRAINT_PARTS = 10_000  # of one in a dialect file, with the named ones that it uses
CONSTRAINT_DEPTH = 40
FORMAT_DEPTH = 20
VERIFY_SECONDS = 30  # for each pattern, unless the user says otherwise
VERIFIED_SITUATIONS = 20_000  # choices of ops and types that `verify` goes through for one pattern
VERIFIED_CASES = 20_000  # values that one term can have there
VERIFIED_STEPS = 200  # of the loops in its rewrite
TBLGEN_SECONDS = 120

TOOL_SECONDS = 60  # for each run of the program that --opt names, unless the user says otherwise
IREE_SECONDS = 600  # likewise, for each run of one of IREE's tools
TUNING_SECONDS = 120
LONGEST_SECONDS = 1_000_000
