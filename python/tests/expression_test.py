"""The op `expression` against NumPy, and inputs that are given by name."""

import pickle

import dask.array as da
import kiln
import numpy as np
import pytest

A, B, C = np.random.default_rng(1).uniform(-4, 4, (3, 5, 30, 41)).astype(np.float32)
Z, Y, X = np.indices(A.shape).astype(np.float32)
WEIGHTED = "in + 10 * aux + 100 * aux2 + x"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(in - aux) / (abs(aux2) + 1) * 2", lambda: (A - B) / (abs(C) + 1) * 2),
        ("in ^ aux", lambda: A**B),
        ("pow(in, round(aux))", lambda: A ** np.round(B)),
        ("in % aux", lambda: A % B),
        ("(x - 20) ^ 2 + (y - 9) ^ 2 + z ^ 2 <= 25", lambda: (X - 20) ** 2 + (Y - 9) ** 2 + Z**2 <= 25),
        ("in > 0 && !(aux > 1) ? floor(aux2) : ceil(in)", lambda: np.where((A > 0) & (B <= 1), C // 1, np.ceil(A))),
        ("clamp(in, -1, 2) + min(aux, aux2)", lambda: np.clip(A, -1, 2) + np.minimum(B, C)),
        ("sqrt(in) + exp(aux)", lambda: np.sqrt(A) + np.exp(B)),
        ("log(in) + log2(aux) + log10(aux2)", lambda: np.log(A) + np.log2(B) + np.log10(C)),
        ("sin(in * x) + cos(aux) + atan2(in, aux2)", lambda: np.sin(A * X) + np.cos(B) + np.arctan2(A, C)),
        ("tan(in)", lambda: np.tan(A)),
    ],
)
def test_a_formula_gives_what_numpy_gives(formula, expected):
    result = kiln.from_array(A).then("expression", formula=formula, aux=B, aux2=kiln.from_array(C))
    np.testing.assert_allclose(result.to_array(), expected(), rtol=5e-6, atol=2e-6)


def test_a_third_input_survives_pickling_and_is_chunked_by_dask():
    lazy = kiln.from_op("expression", formula=WEIGHTED, input=A, aux=B, aux2=da.from_array(C, (2, 16, 16)))
    restored = pickle.loads(pickle.dumps(lazy))
    np.testing.assert_allclose(restored.to_dask().compute(), A + 10 * B + 100 * C + X, atol=1e-4)


def test_a_graph_file_feeds_a_third_input():
    xml = f"""<kiln><expression formula="{WEIGHTED}">
                <absolute/><clone ref="input"/>
                <input name="aux2"><multiply value="2"/><clone ref="input"/></input>
              </expression><load id="input" path="unused.npy"/></kiln>"""
    np.testing.assert_allclose(kiln.from_xml(xml, input=A).to_array(), A + 10 * abs(A) + 200 * A + X, atol=1e-3)


def test_inputs_are_listed_and_a_wrong_one_is_refused_at_once():
    assert list(kiln.ops()["expression"].inputs) == ["input", "aux", "aux2"]
    image = kiln.from_array(A)
    with pytest.raises(kiln.Error, match="no input named 'aux3'; use input, aux or aux2"):
        image.then("expression", formula="in", aux3=image)
    with pytest.raises(TypeError, match="given twice"):
        image.then("expression", formula="in", input=image)
