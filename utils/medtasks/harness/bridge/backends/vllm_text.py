"""`vllm`, whose sampling parameters take nothing from the checkpoint but its end tokens."""

from medtasks.harness.bridge.backends.base import Backend
from medtasks.harness.decoding import DEFAULT_SEED


class VllmBackend(Backend):
    @property
    def takes_seed(self) -> bool:
        return True

    def seeds(self) -> dict[str, int]:
        own = getattr(self.lm, "model_args", {}).get("seed", DEFAULT_SEED)
        return {"--model_args": own} | super().seeds()
