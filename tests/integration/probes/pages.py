"""Probe pages. Each defines `runProbe()`, which returns what the page observes of its browser."""

from legacy_crawler.injected.scripts import read_source
from tests.support.site import Page

HELPERS = """
const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));
const waitForFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const waitForEvent = (target, type) => Promise.race([
  new Promise((resolve) => target.addEventListener(type, resolve, { once: true })),
  sleep(5000).then(() => Promise.reject(new Error(`no ${type} event`))),
]);
const getBox = (element) => element.getBoundingClientRect().toJSON();
const addFrame = async (url) => {
  const frame = Object.assign(document.createElement("iframe"), { src: url });
  document.body.append(frame);
  return (await waitForEvent(window, "message")).data;
};
"""
FADE_IN = "<style>@keyframes fade { from { opacity: 0; visibility: hidden } }</style>"
SPACER = '<div style="height: 5000px"></div>'
IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>'


def build_probe(expression: str, body: str = "", script: str = "") -> str:
    """`script` runs while the page loads, and `expression` afterwards. It may use `await`.

    The link makes the crawler click, and so enter read-only mode, on pages with a click listener.
    """
    return f"""<!doctype html><script>{HELPERS}</script><body>{body}<a href="/next">Next</a>
      <script>{script}; window.runProbe = async () => ({expression});</script>"""


def build_frame(expression: str, script: str = "") -> str:
    """A frame that runs `script`, then posts the value of `expression` to the top window."""
    return f"<!doctype html><p>Frame<script>{script}; top.postMessage({expression}, '*')</script>"


LAYOUT_PROBES = {
    "box": build_probe("getBox(box)", '<p id=box style="width: 50%; padding: 1em">Text</p>'),
    "size-while-parsing": build_probe(
        "size", "<p id=box>Text</p>", "const size = [box.offsetWidth, box.offsetHeight]"
    ),
    "viewport": build_probe(
        "[innerWidth, innerHeight, visualViewport.width, visualViewport.height, devicePixelRatio]"
    ),
    "scrollbar": build_probe("document.documentElement.clientWidth", SPACER),
    "screen": build_probe(
        "[screen.width, screen.height, screen.availWidth, screen.availHeight, screen.colorDepth]"
    ),
    "outer-size": build_probe("[outerWidth, outerHeight]"),
    "media-queries": build_probe(
        """["min-width: 1200px", "prefers-color-scheme: dark", "prefers-reduced-motion",
          "hover: hover", "pointer: fine", "orientation: landscape", "forced-colors: active",
        ].map((query) => matchMedia(`(${query})`).matches)"""
    ),
    "container-query": build_probe(
        "getComputedStyle(box).color",
        """<style>@container (width > 500px) { p { color: red } }</style>
        <div style="container-type: inline-size"><p id=box>Text</p></div>""",
    ),
    "root-style": build_probe(
        "[getComputedStyle(document.documentElement).display, document.adoptedStyleSheets.length]"
    ),
    "font-metrics": build_probe(
        "[...document.querySelectorAll('span')].map((span) => getBox(span).width)",
        "".join(
            f'<span style="font-family: {family}">Sample text</span>'
            for family in ("serif", "sans-serif", "monospace")
        ),
    ),
    "hit-test": build_probe("document.elementFromPoint(20, 20).id", "<h1 id=heading>Text</h1>"),
    "image-size": build_probe("[image.width, image.height]", "<img id=image src=/image.svg>"),
    "fragment#target": build_probe("scrollY", f"{SPACER}<p id=target>Text</p>{SPACER}"),
    "scroll-event": build_probe(
        "(scrollTo(0, 700), await waitForEvent(window, 'scroll'), scrollY)", SPACER
    ),
    "initial-scroll": build_probe("scrollY", SPACER),
}
TEXT_PROBES = {
    "hidden-text": build_probe(
        "document.body.innerText",
        '<p style="text-transform: uppercase">shown<p hidden>hidden<details>closed</details>',
    ),
    "content-visibility": build_probe(
        "(await waitForFrame(), [near.innerText, far.innerText])",
        f"""<section id=near style="content-visibility: auto">Near</section>{SPACER}
        <section id=far style="content-visibility: auto">Far</section>""",
    ),
    "fade-in": build_probe(
        "(await sleep(200), box.innerText)",
        f'{FADE_IN}<p id=box style="animation: fade 20ms both">Text</p>',
    ),
    "selection": build_probe(
        "(getSelection().selectAllChildren(box), `${getSelection()}`)",
        "<p id=box>One <b hidden>two</b> three</p>",
    ),
}
ANIMATION_PROBES = {
    "animation-end": build_probe(
        "(await ended).animationName",
        f'{FADE_IN}<p id=box style="animation: fade 20ms">Text</p>',
        "const ended = waitForEvent(box, 'animationend')",
    ),
    "running-animations": build_probe(
        "document.getAnimations().map(({ playState }) => playState)",
        f'{FADE_IN}<p style="animation: fade 1s infinite">Text</p>',
    ),
    "transition": build_probe(
        """(await waitForFrame(), box.style.opacity = 0,
          (await waitForEvent(box, 'transitionend')).propertyName)""",
        '<p id=box style="transition: opacity 20ms">Text</p>',
    ),
    "web-animation": build_probe(
        "(await document.body.animate({ opacity: [0, 1] }, 20).finished).playState"
    ),
    "view-transition": build_probe(
        "(await document.startViewTransition(() => box.remove()).updateCallbackDone, box.isConnected)",
        "<p>Text</p>",
        "const box = document.querySelector('p')",
    ),
    "timer-arguments": build_probe(
        """await new Promise((resolve) => setTimeout(function (...args) {
          resolve([this === window, args]);
        }, 0, 1, 2))"""
    ),
}
FOCUS_PROBES = {
    "has-focus": build_probe(
        "[hadFocus, document.hasFocus(), document.visibilityState]",
        script="const hadFocus = document.hasFocus()",
    ),
    "autofocus": build_probe(
        "(await waitForFrame(), document.activeElement.id)", "<input id=field autofocus>"
    ),
    "focus-events": build_probe(
        "(field.focus(), field.blur(), types)",
        "<input id=field>",
        """const types = [];
        for (const type of ["focus", "focusin", "blur", "focusout"])
          field.addEventListener(type, () => types.push(type))""",
    ),
    "focus-selectors": build_probe(
        "(field.focus(), [field.matches(':focus'), document.body.matches(':focus-within')])",
        "<input id=field>",
    ),
    "dialog": build_probe(
        "(modal.showModal(), [document.activeElement.id, getBox(modal)])",
        "<dialog id=modal><button id=button>OK</button></dialog>",
    ),
}
OBSERVER_PROBES = {
    "intersection-observer": build_probe(
        """await new Promise((resolve) => {
          const observer = new IntersectionObserver((entries) =>
            resolve(entries.map(({ isIntersecting }) => isIntersecting)));
          [near, far].forEach((element) => observer.observe(element));
        })""",
        f"<p id=near>Near</p>{SPACER}<p id=far>Far</p>",
    ),
    "resize-observer": build_probe(
        """await new Promise((resolve) =>
          new ResizeObserver(([entry]) => resolve(entry.contentRect.width)).observe(document.body))"""
    ),
    "mutation-observer": build_probe(
        "(await sleep(50), mutationCount)",
        script="""let mutationCount = 0;
        onload = () => new MutationObserver((records) => (mutationCount += records.length))
          .observe(document, { subtree: true, childList: true, attributes: true })""",
    ),
    "paint-timing": build_probe(
        """await Promise.race([sleep(5000), new Promise((resolve) =>
          new PerformanceObserver((list) => resolve(list.getEntries()[0].name))
            .observe({ type: "paint", buffered: true }))])"""
    ),
    "lazy-image": build_probe(
        "(await loaded, image.naturalWidth)",
        "<img id=image loading=lazy>",
        "const loaded = waitForEvent(image, 'load'); image.src = '/image.svg?lazy'",
    ),
    "background-image": build_probe(
        "performance.getEntriesByType('resource').some(({ name }) => name.endsWith('?css'))",
        "<style>body { background: url(/image.svg?css) }</style>",
        "document.body.offsetWidth",
    ),
}
SVG_PROBES = {
    "svg-box": build_probe(
        "[shape.getBBox().width, shape.getScreenCTM().a, shape.width.baseVal.value]",
        '<svg width=200 viewBox="0 0 100 100"><rect id=shape width="50%" height=10 /></svg>',
    ),
    "svg-text": build_probe(
        "[label.getComputedTextLength(), label.getExtentOfChar(1).x]",
        "<svg><text id=label y=20>Text</text></svg>",
    ),
    "svg-geometry": build_probe(
        "[shape.getTotalLength(), shape.isPointInFill(new DOMPoint(5, 5))]",
        "<style>circle { r: 10px }</style><svg><circle id=shape /></svg>",
    ),
    "svg-animation": build_probe(
        "(await sleep(200), shape.width.animVal.value)",
        """<svg><rect id=shape width=1 height=1>
        <animate attributeName=width to=9 dur=10ms fill=freeze /></rect></svg>""",
    ),
}
SHIM_PROBES = {
    "function-sources": build_probe(
        """[fetch, open, setTimeout, requestAnimationFrame, WebSocket, Worker, history.back,
          addEventListener, navigator.sendBeacon, XMLHttpRequest.prototype.send,
          Element.prototype.attachShadow, HTMLFormElement.prototype.submit,
          Function.prototype.toString, sleep].map((item) => [`${item}`, item.name, item.length])"""
    ),
    "constructors": build_probe(
        """[new MessageChannel().constructor === MessageChannel,
          WebSocket.prototype.constructor === WebSocket,
          new (class Subclass extends MessageChannel {})().constructor.name]"""
    ),
    "globals": build_probe(
        "[Object.keys(window).sort(), typeof bundle, typeof jQuery, typeof _, typeof config]"
    ),
    "fetch-errors": build_probe(
        "[await fetch('http://').catch(String), await fetch('/image.svg').then((r) => r.status)]"
    ),
    "click-listener": build_probe(
        "(button.click(), clickCount)",
        "<button id=button>OK</button>",
        "let clickCount = 0; addEventListener('click', () => clickCount++)",
    ),
    "jquery": build_probe(
        "[$('p').width(), $('p').is(':visible'), await $('p').fadeOut(20).promise().then(() => 1)]",
        f"<script>{read_source('vendor/jquery.min.js')}</script><p>Text</p>",
    ),
    "navigation": build_probe(
        "[document.referrer, opener, history.state, performance.getEntriesByType('navigation')[0].type]"
    ),
}
READ_TAB_STATE = "[window.name, { ...sessionStorage }]"
WRITE_TAB_STATE = """window.name = "name"; sessionStorage.onLoad = 1;
  onpagehide = () => (sessionStorage.onPageHide = 1)"""
RESOURCES: dict[str, Page] = {
    "/image.svg": {"body": IMAGE, "headers": {"Content-Type": "image/svg+xml"}},
    "/frames/read": build_frame(READ_TAB_STATE),
    "/frames/write": build_frame(READ_TAB_STATE, WRITE_TAB_STATE),
    "/frames/write-and-navigate": (
        "<script>sessionStorage.beforeNavigation = 1; location.replace('/frames/read')</script>"
    ),
    "/frames/layout": build_frame("[innerWidth, outerWidth, document.body.innerText, `${fetch}`]"),
}


def build_probes(other_origin: str) -> dict[str, str]:
    """By path, in the order of the crawl: a probe of the tab's state follows one that sets it."""
    read_url, write_url = f"{other_origin}/frames/read", f"{other_origin}/frames/write"
    tab_state_probes = {
        "state-write": build_probe(READ_TAB_STATE, script=WRITE_TAB_STATE),
        "state-read": build_probe(READ_TAB_STATE),
        "same-origin-frame-shares-state": build_probe(
            "await addFrame('/frames/read')", script=WRITE_TAB_STATE
        ),
        "same-origin-frame-read": build_probe("await addFrame('/frames/read')"),
        "cross-origin-frames-share-state": build_probe(
            f"[await addFrame('{write_url}'), await addFrame('{read_url}')]"
        ),
        "cross-origin-frame-read": build_probe(f"await addFrame('{read_url}')"),
        "cross-origin-frame-navigates": build_probe(f"await addFrame('{write_url}-and-navigate')"),
        "frame-layout": build_probe(f"await addFrame('{other_origin}/frames/layout')"),
    }
    probes = (
        LAYOUT_PROBES
        | TEXT_PROBES
        | ANIMATION_PROBES
        | FOCUS_PROBES
        | OBSERVER_PROBES
        | SVG_PROBES
        | SHIM_PROBES
        | tab_state_probes
    )
    return {f"/{name}": page for name, page in probes.items()}
