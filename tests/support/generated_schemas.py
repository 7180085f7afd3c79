"""A seeded generator of JSON Schemas, valid and invalid, with the keywords that clients reject."""

import json

_NAMES = ["a", "b", "0", "title", "$ref", "id", "user[name]", "名前", "", "constructor", "\ud800"]
_PATTERNS = [
    *("^a+$", "^[a-z\\-]{1,3}$", "^\\d+$", "\\W", "a\\-b", "^\\p{L}+$", "(?<n>a)", "(?P<n>a)"),
    *("(?=a)", "a*+", "a{,3}", "[\\w-.]", "[]", "(", "]", "a{2,1}", "\\Z", "(?i)a", "\\_"),
]
_DIALECTS = [f"http://json-schema.org/draft-0{number}/schema#" for number in (3, 4, 6, 7)]
_REMOTE = "https://schemas.test/a.json"
VALUES = [None, True, 0, 1, 19.99, "", "a", "é", "not a date", [], ["a", 1], {}, {"$ref": "#/x"}]
_CHOICES = {
    "type": ["object", "string", "array", "integer", "text", ["array", "null"], []],
    "required": [["a"], ["a", "b"], ["a", "a"], ["toString"], [], True],
    "$ref": ["#", "#/$defs/a", "#/$defs/b", "#/properties/a", "#/type", "#a", _REMOTE, 1],
    "$schema": [*_DIALECTS, _REMOTE],
    "pattern": _PATTERNS,
    "format": ["date-time", "email", "uri", "int32", "unknown"],
    "enum": [[], ["a", 1], [{"$ref": "#/x"}], "a"],
    **dict.fromkeys(("$id", "id", "$anchor", "$dynamicRef", "x-mcp-header"), ("a", "a b", _REMOTE)),
    **dict.fromkeys(("nullable", "$async", "uniqueItems", "exclusiveMinimum"), (True, 1)),
    **dict.fromkeys(("minimum", "multipleOf", "minLength", "maxItems"), (0, 1, -1, 0.01, "1")),
    **dict.fromkeys(("const", "default", "description", "title", "discriminator"), VALUES),
}
_SCHEMA_KEYWORDS = ["items", "additionalProperties", "not", "if", "then", "unevaluatedProperties"]
_LIST_KEYWORDS = ["anyOf", "oneOf", "allOf", "prefixItems", "items"]
_MAP_KEYWORDS = ["properties", "properties", "$defs", "patternProperties", "dependencies"]


def generate_schema(random):
    """Return a root schema that usually describes an object with the property `a`."""
    schema = {"type": "object", "properties": {"a": _generate_subschema(random, depth=2)}}
    if random.random() < 0.6:
        schema["$defs"] = {name: _generate_subschema(random, depth=1) for name in "ab"}
        schema |= _generate_keyword(random, depth=2)
    return schema


def create_schema_page(site, random, tool_count):
    """Serve tools with generated schemas and results. Return the URL and the tools' names."""
    tools = [
        {
            "name": f"t{index:03}",
            "inputSchema": generate_schema(random),
            "outputSchema": generate_schema(random),
            "value": {"a": random.choice(VALUES)} if random.random() < 0.8 else {},
        }
        for index in range(tool_count)
    ]
    script = f"""for (const {{name, value, ...schemas}} of {json.dumps(tools)})
        tool(name, () => value, schemas);"""
    return site.add_page(script), [tool["name"] for tool in tools]


def _generate_subschema(random, depth):
    if random.random() < 0.1:
        return random.choice([True, False, 7, None])
    schema = {}
    for _ in range(random.randint(1, 3)):
        schema |= _generate_keyword(random, depth)
    return schema


def _generate_keyword(random, depth):
    if not depth or random.random() < 0.6:
        keyword = random.choice([*_CHOICES, "type", "pattern", "pattern", "format", "$ref"])
        return {keyword: random.choice(_CHOICES[keyword])}
    children = [_generate_subschema(random, depth - 1) for _ in range(random.randint(1, 2))]
    keyword = random.choice(_MAP_KEYWORDS)
    names = _PATTERNS if keyword == "patternProperties" else _NAMES
    return random.choice(
        [
            {random.choice(_SCHEMA_KEYWORDS): children[0]},
            {random.choice(_LIST_KEYWORDS): children},
            {keyword: {random.choice(names): child for child in children}},
        ]
    )
