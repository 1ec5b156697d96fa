"""Tasks. One module a kind, which conf/env/ names as its `kind`.

A module has OPTIONS, the check of each `env.*` key, and `build(env, files)`, which makes a `Task`
from the checked values and the content of the user's files. It may have `resolve(env, attach)`,
which first replaces references to files by what the task needs from them.
"""

HELPERS = ("cells", "stepped")  # the modules that are not kinds
