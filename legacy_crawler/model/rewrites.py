"""URL rewrites. Each compiles to steps of regular expressions, which the page runs too."""

import re
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Literal, Self
from urllib.parse import quote

import ada_url
from pydantic import AfterValidator, model_validator

from legacy_crawler.model import pseudo_url
from legacy_crawler.model.fields import AnyCase, OneOrMany, TaskModel
from legacy_crawler.model.regex import Match, Pattern, compile_pattern

type Scope = Literal["PAGES", "RESOURCES"]
type Block = Literal["IGNORE", "DO_NOT_CRAWL"]


def normalize_host(host: str) -> str:
    hostname = host.strip().removeprefix("*").removeprefix(".")
    if re.search(r"[/*?#@]|:\d*$", hostname) or not ada_url.check_url(f"http://{hostname}"):
        raise ValueError("should be a host name alone, such as ads.example.net")
    return ada_url.URL(f"http://{hostname}").hostname


Host = Annotated[str, AfterValidator(normalize_host)]


@dataclass(frozen=True)
class Step:
    """If all of `conditions` match, the URL is blocked or `replacements` are applied."""

    conditions: list[Pattern]
    block: Block | None
    replacements: list[tuple[Pattern, str]]


class Rewrite(TaskModel):
    action: Annotated[Literal["IGNORE", "DO_NOT_CRAWL", "DROP_PARAMETERS", "REPLACE"], AnyCase]
    """IGNORE and DO_NOT_CRAWL block the request; the second still lists the resource."""
    host: Host | None = None
    """Only this host and its subdomains."""
    match: pseudo_url.PseudoUrl | None = None
    """Only URLs that match this pseudo-URL."""
    scope: Annotated[Literal["ALL", "PAGES", "RESOURCES"], AnyCase] = "ALL"
    """What the rule applies to."""
    parameters: Annotated[list[str], OneOrMany] = []
    """For DROP_PARAMETERS: names of query parameters."""
    pattern: Annotated[str, AfterValidator(pseudo_url.validate_regex)] | None = None
    """For REPLACE: a JavaScript regular expression."""
    replacement: str | None = None
    """For REPLACE: what each match becomes, with $1 for a group."""

    @model_validator(mode="after")
    def _validate_action_fields(self) -> Self:
        if self.action == "DROP_PARAMETERS" and not self.parameters:
            raise ValueError("DROP_PARAMETERS needs parameters")
        if self.action == "REPLACE" and (self.pattern is None or self.replacement is None):
            raise ValueError("REPLACE needs a pattern and a replacement")
        return self

    def build_step(self) -> Step:
        conditions = []
        if self.match:
            # The fragment is never sent, so it is ignored in matching.
            source = pseudo_url.to_regex(self.match).removesuffix("$") + "(?:#|$)"
            conditions.append(compile_pattern(source, self.match))
        if self.host:
            host = pseudo_url.escape(self.host)
            conditions.append(Pattern(rf"^\w+://(?:[^/?#]*[.@])?{host}\.?(?::\d+)?(?:[/?#]|$)"))
        if self.action == "DROP_PARAMETERS":
            names = "|".join(map(pseudo_url.escape, self._list_parameter_encodings()))
            parameter = f"(?:{names})(?:=[^&#]*)?"
            later = rf"&(?={parameter}(?:[&#]|$))(?<=^[^#?]*\?[^#]*)[^&#]*"
            first = rf"^([^?#]*)(?:(\?){parameter}&|\?{parameter}(?=#|$))"
            replacements = [(Pattern(later), ""), (Pattern(first, group_count=2), "$1$2")]
            return Step(conditions, None, replacements)
        if self.action == "REPLACE":
            pattern = compile_pattern(f"{self.pattern}", f"{self.pattern}")
            return Step(conditions, None, [(pattern, f"{self.replacement}")])
        return Step(conditions, self.action, [])

    def build_url_globs(self) -> list[str]:
        """Return glob patterns that match every URL to which the rule may apply."""
        if self.host:
            return [f"*{self.host}*"]
        if self.match and (host := pseudo_url.get_literal_host(self.match)):
            return [f"*://{host}*"]
        if self.action == "DROP_PARAMETERS":
            return [f"*{escape_glob(name)}*" for name in self._list_parameter_encodings()]
        return ["*"]

    def _list_parameter_encodings(self) -> list[str]:
        """Return each parameter's name as given, and as a form or a link would encode it."""
        encoded = (quote(name, safe=safe) for name in self.parameters for safe in ("", "[]"))
        return list(dict.fromkeys([*self.parameters, *encoded]))


def escape_glob(text: str) -> str:
    return re.sub(r"[*?\\]", r"\\\g<0>", text)


class Rewriter:
    def __init__(self, rewrites: list[Rewrite], scope: Scope) -> None:
        rules = [rule for rule in rewrites if rule.scope in ("ALL", scope)]
        self.steps = [rule.build_step() for rule in rules]
        self.url_globs = sorted({glob for rule in rules for glob in rule.build_url_globs()})
        blocking = (rule for rule in rules if rule.action in ("IGNORE", "DO_NOT_CRAWL"))
        self._blocked_hosts = tuple(f".{r.host}" for r in blocking if r.host and not r.match)

    def blocks_host(self, host: str) -> bool:
        """Return whether every URL on `host` is blocked."""
        return f".{host}".removesuffix(".").endswith(self._blocked_hosts)

    def rewrite_url(self, url: str) -> tuple[str, Block | None]:
        """Return the rewritten form of a normalized `url`, and the blocking action, if any."""
        for step in self.steps:
            if all(condition.matches_text(url) for condition in step.conditions):
                if step.block:
                    return url, step.block
                before = url
                for pattern, replacement in step.replacements:
                    url = _replace_all(url, pattern, replacement)
                if url != before and ada_url.check_url(url):
                    url = ada_url.normalize_url(url)
        return url, None


def _replace_all(url: str, pattern: Pattern, replacement: str) -> str:
    """JavaScript's `url.replace(new RegExp(pattern, "g"), replacement)`."""
    references = _build_reference_regex(pattern.group_count, bool(pattern.group_indexes_by_name))
    parts, offset = [], 0
    for match in pattern.find_matches(url):
        expand_reference = partial(_expand_reference, pattern, match, url)
        parts += [url[offset : match.start], references.sub(expand_reference, replacement)]
        offset = match.stop
    return "".join(parts) + url[offset:]


@cache
def _build_reference_regex(group_count: int, has_named_groups: bool) -> re.Pattern[str]:
    """Return a regex for the `$` references that are valid for a pattern. Others are literal."""
    numbers = "|".join(f"0?{n}" if n < 10 else f"{n}" for n in range(min(group_count, 99), 0, -1))
    names = "[^>]*" if has_named_groups else "(?!)"
    return re.compile(rf"\$(?:([$&`'])|({numbers or '(?!)'})|<({names})>)")


def _expand_reference(pattern: Pattern, match: Match, url: str, reference: re.Match[str]) -> str:
    symbol, number, name = reference.groups()
    if symbol:
        before, whole, after = url[: match.start], url[match.start : match.stop], url[match.stop :]
        return {"$": "$", "&": whole, "`": before, "'": after}[symbol]
    indexes = [int(number)] if number else pattern.group_indexes_by_name.get(name, [])
    return "".join(match.groups[index] or "" for index in indexes)
