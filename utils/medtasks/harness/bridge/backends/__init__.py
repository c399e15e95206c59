"""How a pack task's requests reach each kind of model back end."""

import sys
from typing import Any

from medtasks.harness.bridge.backends.api import AnthropicBackend, ApiBackend, OwnChatBackend
from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.bridge.backends.chat_api import ChatApiBackend
from medtasks.harness.bridge.backends.gguf import GgufBackend
from medtasks.harness.bridge.backends.litellm import LiteLlmBackend
from medtasks.harness.bridge.backends.vision import VisionBackend
from medtasks.harness.bridge.backends.vllm_text import VllmBackend
from medtasks.harness.bridge.backends.vllm_vision import VllmVisionBackend

_WAY_OF_TALKING = ("_create_payload", "model_call", "amodel_call", "parse_generations")


def backend_for(lm: Any) -> Backend:
    if _is_a(lm, "litellm_llms", "LiteLLMChatCompletion"):
        return LiteLlmBackend(lm)
    if _is_a(lm, "openai_completions", "LocalChatCompletion"):
        return ChatApiBackend(lm) if _talks_as_stock(lm) else OwnChatBackend(lm)
    if _is_a(lm, "anthropic_llms", "AnthropicChat"):
        return AnthropicBackend(lm)
    if _is_a(lm, "api_models", "TemplateAPI"):
        return ApiBackend(lm)
    if _is_a(lm, "hf_vlms", "HFMultimodalLM"):
        from medtasks.harness.bridge.backends.transformers_vision import TransformersVisionBackend

        return TransformersVisionBackend(lm)  # imported only now, as it needs torch
    if _is_a(lm, "huggingface", "HFLM") and not getattr(lm, "MULTIMODAL", False):
        from medtasks.harness.bridge.backends.transformers_text import TransformersBackend

        return TransformersBackend(lm)
    if _is_a(lm, "vllm_vlms", "VLLM_VLM"):
        return VllmVisionBackend(lm)
    if _is_a(lm, "vllm_causallms", "VLLM") and not getattr(lm, "MULTIMODAL", False):
        return VllmBackend(lm)
    if _is_a(lm, "gguf", "GGUFLM"):
        return GgufBackend(lm)
    return VisionBackend(lm) if getattr(lm, "MULTIMODAL", False) else Backend(lm)


def _is_a(lm: Any, module: str, class_name: str) -> bool:
    """Without importing the module, which may need torch."""
    return isinstance(lm, getattr(sys.modules.get(f"lm_eval.models.{module}"), class_name, ()))


def _talks_as_stock(lm: Any) -> bool:
    return all(getattr(lm, name).__module__.startswith("lm_eval.") for name in _WAY_OF_TALKING)
