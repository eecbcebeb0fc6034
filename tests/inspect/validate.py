"""Prints 1 for each YAML file that the schema accepts, and 0 for each other."""

import json
import sys
from pathlib import Path

import jsonschema
import yaml

schema = json.loads(Path(sys.argv[1]).read_bytes())
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
for path in sys.argv[2:]:
    error = jsonschema.exceptions.best_match(validator.iter_errors(yaml.safe_load(Path(path).read_bytes())))
    print(0 if error else 1, end="")
    if error:
        print(f"{path}: {error.message}", file=sys.stderr)
