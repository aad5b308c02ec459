"""TeX formulas as MathML, which browsers typeset with no script and no font to fetch."""

import re
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import tostring

LONGEST_FORMULA = 2_000
# A few lines of these can expand without bound.
EXPANDING = re.compile(
    r"\\(?:def|sideset|(?:re)?new(?:command|environment)|DeclareMathOperator)(?![a-zA-Z])"
)
# The converter lays out `align*` as a table, and knows none of these by their own names.
ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|eqnarray|gather|gathered|multline)\*?\}")
WRAPPER = re.compile(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber")


@lru_cache(maxsize=1024)
def formula(tex: str, *, display: bool) -> str:
    """MathML that is not yet sanitised. A formula that can't be typeset is shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    typed = f"<code>{escape(f'$${tex}$$' if display else f'${tex}$')}</code>"
    if len(tex) > LONGEST_FORMULA or EXPANDING.search(tex):
        return typed
    tex = ALIGNED.sub(r"\\\1{align*}", WRAPPER.sub("", tex))
    try:
        element = convert_to_element(tex, display="block" if display else "inline")
        # The converter's own `convert` unescapes everything, so `\text{a<b}` would open a tag.
        return tostring(element, encoding="unicode").replace("&amp;#x", "&#x")
    except Exception:  # Its errors share no base class.
        return typed
