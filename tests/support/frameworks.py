"""Runs each agent framework with a scripted model.

`run_<framework>(observer, steps, **options)` makes the calls of each step in one model response.
It returns the tools' input schemas at each step, and the text of each result. The schemas pass
through the framework's own conversion for the OpenAI API.
"""

import json
import os

import agents
import pydantic_ai
from agents.models.chatcmpl_converter import Converter
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool as langchain_tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.profiles.openai import openai_model_profile

from webmcp_harness.integrations.langchain import WebMCPMiddleware
from webmcp_harness.integrations.openai_agents import WebMCPServer
from webmcp_harness.integrations.pydantic_ai import WebMCPToolset

os.environ["LANGSMITH_TRACING_V2"] = "false"
agents.set_tracing_disabled(True)


async def run_pydantic_ai(observer, steps, own_tools=(), **options):
    listings, responses = [], iter(steps)

    async def respond(messages, info):
        listings.append({tool.name: tool.parameters_json_schema for tool in info.function_tools})
        parts = [ToolCallPart(name, arguments) for name, arguments in next(responses, ())]
        return ModelResponse(parts=parts or [TextPart("Done")])

    toolset = WebMCPToolset(
        observer, reserved_names=[tool.__name__ for tool in own_tools], **options
    )
    model = FunctionModel(respond, profile=openai_model_profile("gpt-5"))
    result = await pydantic_ai.Agent(model, tools=own_tools, toolsets=[toolset]).run("Go")
    parts = [part for message in result.all_messages() for part in message.parts]
    return listings, [part.content for part in parts if isinstance(part, ToolReturnPart)]


async def run_openai_agents(observer, steps, own_tools=(), **options):
    responses = [
        [
            function_call(name, json.dumps(arguments), call_id=f"{step_index}-{call_index}")
            for call_index, (name, arguments) in enumerate(calls)
        ]
        for step_index, calls in enumerate(steps)
    ]
    model = ScriptedModel([*responses, [assistant_message("Done")]])
    agent = agents.Agent(
        "test",
        model=model,
        tools=list(map(agents.function_tool, own_tools)),
        mcp_servers=[WebMCPServer(observer, **options)],
    )
    await agents.Runner.run(agent, "Go")
    listings = [_get_schemas(map(Converter.tool_to_openai, call.tools)) for call in model.calls]
    outputs = [item["output"] for item in model.last_call.input if "output" in item]
    return listings, [text if isinstance(text, str) else text[0]["text"] for text in outputs]


async def run_langchain(observer, steps, own_tools=(), **options):
    listings = []

    class ScriptedChatModel(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            listings.append(_get_schemas(map(convert_to_openai_tool, tools)))
            return self

    responses = [
        AIMessage(
            "",
            tool_calls=[
                {"name": name, "args": arguments, "id": f"{step_index}-{call_index}"}
                for call_index, (name, arguments) in enumerate(calls)
            ],
        )
        for step_index, calls in enumerate(steps)
    ]
    agent = create_agent(
        ScriptedChatModel(messages=iter([*responses, "Done"])),
        tools=list(map(langchain_tool, own_tools)),
        middleware=[WebMCPMiddleware(observer, **options)],
    )
    messages = (await agent.ainvoke({"messages": ["Go"]}))["messages"]
    return listings, [message.content for message in messages if isinstance(message, ToolMessage)]


def _get_schemas(openai_tools):
    return {tool["function"]["name"]: tool["function"]["parameters"] for tool in openai_tools}
