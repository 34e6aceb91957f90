# Keeps a slice of the values on the token.
import json
import sys

for line in sys.stdin:
    firing = json.loads(line)
    values = firing["inputs"][0]["tags"]["values"][1:7]
    print(json.dumps({"id": firing["id"], "result": values, "tags": {"values": values}}), flush=True)
