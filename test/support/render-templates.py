"""Renders a JSON list of [template, variables] in the kind of sandbox that Home Assistant uses."""

import json
import sys

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
jobs = json.loads(sys.argv[1])
print(json.dumps([environment.from_string(template).render(variables).strip() for template, variables in jobs]))
