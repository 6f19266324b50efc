"""The task variants that every case runs in, and the cases that each variant excludes."""

from tests.conformance.site import Table

# `rendering: "HTML"` cannot pass these cases. Each value says what the case depends on.
NEEDS_SCRIPTS = {
    "click-dialogs": "click handlers open the dialogs and navigate",
    "click-form-get": "handlers submit and cancel forms",
    "click-form-post": "a handler posts back",
    "click-handlers": "handlers rewrite and cancel links",
    "click-history": "handlers call the History API",
    "click-never-fetches": "a handler sends an XHR",
    "click-new-windows": "a handler calls window.open",
    "click-script-navigation": "handlers navigate",
    "context-finish": "the function waits for a price that a script fetches",
    "intercept-context": "a button's handler navigates",
    "load-reload-early": "a script sets the cookie and reloads",
    "load-script-redirect-early": "scripts redirect",
    "load-script-redirect-late": "a script's timer redirects",
    "page-beforeunload": "a handler navigates",
}
NEEDS_RESOURCES = {
    "click-frames": "a frame",
    "input-seeding-page": "a script that the function loads",
    "load-headers": "images must be requested",
    "load-headers-secret": "an image and a frame must be requested",
    "load-resource-timeout": "scripts that load, or time out",
    "load-resources-default": "an image, a stylesheet and a frame",
    "load-resources-off": "a script must still load",
}
NEEDS_LAYOUT = {"load-infinite-scroll": "scrolling"}
NEEDS_GLOBALS = {
    "click-after-function": "window.clicks",
    "context-libraries": "the page's own $, jQuery and _",
    "context-libraries-off": "the page's own $",
    "function-comments": "shop",
    "function-modern": "window.built",
    "key-fragment": "the fragment as a script recorded it",
    "page-module-loader": "window.untouched",
}

# The behaviour that these cases test is implemented outside the loaders.
LOADER_INDEPENDENT = {
    "input-bad-purl",
    "input-default-proxy-group",
    "input-finish-webhook",
    "input-no-start-urls",
    "limit-wait",
    "purl-none",
    "start-labels",
}
# These cases load plain pages without subresources, cookies or redirects, and test only what the
# injected script and the queue do afterwards. Managed resources change only how a page is loaded.
RESOURCE_INDEPENDENT = {
    "context-libraries",
    "context-libraries-off",
    "context-referrer",
    "context-skip",
    "function-comments",
    "function-results",
    "function-throws",
    "function-trailing-semicolon",
    "intercept-outcomes",
    "intercept-throws",
    "key-duplicates",
    "key-rules",
    "limit-depth",
    "limit-output-pages",
    "page-lone-surrogate",
    "page-module-loader",
    "page-to-json",
    "purl-dialect",
    "purl-first-label",
    "start-basic",
}

# These cases set `rendering` themselves.
HTML_ONLY = {
    "html-cookie-raw-bytes",
    "html-get-without-length",
    "html-redirect-raw-bytes",
    "html-repeated-length",
    "html-sniffed-type",
}

EXCLUDED_CASES = {
    "browser": HTML_ONLY,
    "html": LOADER_INDEPENDENT.union(NEEDS_SCRIPTS, NEEDS_RESOURCES, NEEDS_LAYOUT, NEEDS_GLOBALS),
    "managed": LOADER_INDEPENDENT | RESOURCE_INDEPENDENT | HTML_ONLY,
}

# Managed resources block a script's POST unless `allowNonGet` is set.
CASES_WITH_SCRIPT_POSTS = {"click-read-only"}


def build_extra_fields(variant: str, case_name: str) -> Table:
    """Return the task fields that select `variant`."""
    managed_options = {"allowNonGet": True} if case_name in CASES_WITH_SCRIPT_POSTS else {}
    return {
        "browser": {},
        "html": {"rendering": "HTML"},
        "managed": {"managedResources": managed_options},
    }[variant]
