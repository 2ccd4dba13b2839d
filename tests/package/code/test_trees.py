import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cred_pipeline.package.code import Program, libraries, parse, string_literals
from cred_pipeline.package.source import Source


def statements(text, path="a.R"):
    return parse(Source(path, text)).children


def test_offsets_count_characters():
    call = statements('# é → 𝛽\nx <- f("ü", k = 2)')[0].children[1]
    assert (call.text, call.argument("k").text, call.place.line) == ('f("ü", k = 2)', "2", 2)


def test_a_piped_value_is_the_first_argument_or_fills_the_placeholder():
    call = statements("d |> filter(a > 1) %>% stats::lm(y ~ x, data = .)")[0]
    assert (call.library, call.name, call.argument("data").children[0].name) == ("stats", "lm", "d")


@pytest.mark.parametrize("text", ["x <- -2", "x = -2L", "-2 -> x", "x <<- (-2)"])
def test_assignments_share_one_shape(text):
    target, value = statements(text)[0].children
    assert (target.name, value.value) == ("x", -2)


def test_python_methods():
    call = statements('d["age"].where(18 <= a < 65, other=0)', "a.py")[0]
    assert (call.name, call.receiver.children[1].value, call.argument("other").value) == ("where", "age", 0)


def test_stata_comments_continuations_prefixes_and_macros():
    text = '* note\nglobal x "a b"\nqui: reg y $x /// more\n  [aw = w] if t > 1, /* why */ vce(cluster s) // end'
    (call,) = statements(text, "a.do")
    assert (call.name, [word.value for word in call.positional]) == ("reg", ["y", "a", "b"])
    assert (call.argument("vce").value, call.place.line) == ("cluster s", 3)


def test_stata_delimiter():
    text = "#delimit ;\nreg y\n x;\n#delimit cr\ngen z = ln(y)\n"
    first, second = statements(text, "a.do")
    assert (first.text, second.name) == ("reg y\n x", "generate")


@pytest.mark.parametrize("path", ["a.R", "a.py", "a.do"])
@pytest.mark.parametrize("text", ["", "(" * 5000 + "1" + ")" * 5000, "x = " + "a + " * 5000 + "1", "f(" * 3000])
def test_deep_or_empty_code_is_read(path, text):
    assert list(Program([Source(path, text)]).calls("feols")) == []


WORDS = 'feols lm att_gt library paste reg gen function for if in x y = <- ~ | |> ( ) [ ] { } , " 1 \n : $ def é'


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=30), st.sampled_from(["a.R", "a.py", "a.do"]))
def test_any_text_is_read(words, path):
    source = Source(path, " ".join(words))
    Program([source]), libraries(source), string_literals(source)
    assert all(0 <= node.start <= node.end <= len(source.text) for node in parse(source).walk())


def test_stata_spaced_delimiter_nested_comments_and_abbreviations():
    text = "/* a /* b */\nuse hidden */\n# delimit ;\nquiet regr y\n x;\n# delimit cr\nsav out\n"
    assert [call.name for call in statements(text, "a.do")] == ["regr", "save"]
