"""Rewrites Markdown as LaTeX that has the same mathematics on the same lines."""

import re

_PARTS = re.compile(
    r"""^[ ]{0,3}(?P<fence>`{3,}|~{3,})(?P<language>[^\n]*)\n(?P<code>.*?)(?:^[ ]{0,3}(?P=fence)|\Z)
      | <!--(?P<comment>.*?)(?:-->|\Z)(?P<last>(?=[ \t]*$))?
      | (?P<display>\$\$.+?\$\$|\\\[(?:(?!\n\n).)+?\\\]
          | \\begin\{(?P<name>[a-z*]+)\}(?:(?!\n\n).)+?\\end\{(?P=name)\})
      | \$`(?P<quoted>[^`]+)`\$
      | `[^`\n]+`
      | (?P<inline>\$(?!\s)[^$\n]+(?<!\s)\$(?!\d))
      | (?P<heading>^\#{1,6}[ ])
      | \\. | [$%{}\\*_]""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def _rewritten(match: re.Match[str]) -> str:
    line_breaks = "%\n" * match[0].count("\n")
    if match["fence"] and match["language"].strip() == "math":
        return f"\\[\n{match['code']}\\]"
    if match["last"] is not None and match["comment"].split()[:1] == ["farcheck:"]:
        return f"% {' '.join(match['comment'].split())}{line_breaks}"
    if match["quoted"]:
        return f"${match['quoted']}$"
    return match["display"] or match["inline"] or (r"\section " if match["heading"] else line_breaks)


def as_latex(markdown: str) -> str:
    return _PARTS.sub(_rewritten, markdown)
