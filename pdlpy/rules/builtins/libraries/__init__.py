"""Built-ins that exist for one shipped library, after which each module is named.

Any rule may call them, but the engine does not depend on them.
"""
