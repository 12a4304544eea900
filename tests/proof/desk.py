"""The least that passes for an MCP server, since the real library takes seconds to start.

It adds a line to the file that its argument names for each call.
"""

import json
import sys
from pathlib import Path

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "desk", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "reserve", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "Reserved."}]},
}

for line in sys.stdin:
    asked = json.loads(line)
    if asked["method"] == "tools/call":
        with Path(sys.argv[1]).open("a") as calls:
            calls.write("reserve\n")
    if "id" in asked:
        result = RESULTS.get(asked["method"])
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
