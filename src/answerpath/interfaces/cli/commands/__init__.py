"""The commands, in the order that help lists them.

Each is a module of this package with the same name, imported only when it is chosen. Its docstring is its
help, `configure(parser)` adds its arguments, and `run(args)` returns its exit status.
"""

COMMANDS = {
    "add": "import graphs, tables and documents",
    "ask": "answer a question, with the evidence",
    "query": "run a plan as written",
    "search": "find the passages that bear on a question",
    "info": "show the sources, counts and relations",
    "remove": "drop sources",
    "export": "write the facts out",
    "learn": "learn from questions with known answers",
    "eval": "score the workspace on questions with known answers",
    "lab": "run controlled experiments on a language model",
    "download": "fetch the models ahead of time",
    "connect": "use a SPARQL endpoint or a Bolt server as the graph",
    "serve": "start the web page and the HTTP API",
    "mcp": "serve agents as MCP tools",
}
