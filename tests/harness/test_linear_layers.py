"""oneDNN's linear layers against products in float64."""

import pytest
import torch
from lm_eval.models.huggingface import HFLM

from medtasks.harness.bridge.backends.linear_layers import fast_linear_layers
from tests.harness.test_continuous_batching import ask, requests

pytestmark = pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="torch has no MKL")


@pytest.fixture
def calls(monkeypatch):
    """Of oneDNN, on a CPU that says it is AMD's."""
    cpu = {"cpu_name": "AMD EPYC", "avx512_f": True}
    made, stock = [], torch.ops.mkldnn._linear_pointwise
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: cpu)
    monkeypatch.setattr(
        torch.ops.mkldnn, "_linear_pointwise", lambda *given: made.append(1) or stock(*given)
    )
    return made


@pytest.mark.parametrize("shape", [(7,), (0, 7), (1, 7), (3, 7), (2, 3, 7), (2, 1, 3, 7)])
@pytest.mark.parametrize("has_bias", [False, True])
def test_the_products_are_right_whatever_the_strides(calls, shape, has_bias):
    torch.manual_seed(0)
    rows, weight = torch.randn(*shape, 2)[..., 0], torch.randn(7, 5).T
    bias = torch.randn(10)[::2] if has_bias else None
    with torch.no_grad(), fast_linear_layers():
        product = torch.nn.functional.linear(rows, weight, bias=bias)
    expected = rows.double() @ weight.double().T + (bias if has_bias else 0)
    torch.testing.assert_close(product, expected.float())
    assert len(calls) == (shape not in [(7,), (0, 7)])


def test_training_and_other_precisions_keep_torchs_own(calls):
    layer = torch.nn.Linear(3, 2)
    with torch.enable_grad(), fast_linear_layers():
        layer(torch.ones(4, 3)).sum().backward()
        with torch.no_grad():
            layer.bfloat16()(torch.ones(4, 3).bfloat16())
    assert layer.weight.grad.tolist() == [[4, 4, 4]] * 2
    assert not calls


def test_they_serve_a_tuned_run_alone_and_change_no_response(calls, llama):
    model, stock = HFLM(str(llama), device="cpu"), torch.nn.functional.linear
    plain, _ = ask(model, requests(), batching=False)
    assert not calls
    assert ask(model, requests()) == (plain, 0)
    assert calls
    assert torch.nn.functional.linear is stock
