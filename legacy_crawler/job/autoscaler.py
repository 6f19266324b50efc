"""Sets the number of concurrency slots: enough to keep the CPUs busy.

It stays within the free memory and the limit on file descriptors.
"""

import time
from collections import deque
from statistics import fmean

from legacy_crawler.job import system_resources
from legacy_crawler.model.limits import MEGABYTE
from legacy_crawler.net import descriptors

SAMPLE_INTERVAL_SECONDS = 0.4
IDLE_LOAD = 0.6
SCALE_UP_LOAD = 0.85
# Some machines never reach full load, so each increase lowers the threshold for the next.
SCALE_UP_LOAD_STEP = 0.05
SCALE_UP_SAMPLE_COUNT = 4
# Beyond this, only a load below `IDLE_LOAD` justifies the memory of another tab.
SOFT_MAX_TABS_PER_CORE = 8
SATURATED_LOAD = 0.97
MIN_SCALE_DOWN_SAMPLE_COUNT = 4
MAX_SCALE_DOWN_SAMPLE_COUNT = 64
RECENT_PAGE_COUNT = 15
MIN_RENDERED_FRACTION = 0.25
TAB_MEMORY_BYTES = 150 * MEGABYTE
RESERVED_MEMORY_BYTES = 400 * MEGABYTE
# A page loaded as HTML costs no tab, only a download.
HTML_SLOTS_PER_CORE = 4
BASE_DESCRIPTOR_COUNT = 128
DESCRIPTORS_PER_TAB = 96
DESCRIPTORS_PER_HTML_SLOT = 16


class Autoscaler:
    def __init__(self, max_slot_count: int, *, is_rendering: bool) -> None:
        self._max_slot_count = max_slot_count
        self._min_tab_count = self._tab_count = min(
            max_slot_count, system_resources.count_usable_cores()
        )
        self._were_rendered = deque([is_rendering], maxlen=RECENT_PAGE_COUNT)
        self._scale_down_sample_count = MIN_SCALE_DOWN_SAMPLE_COUNT
        self._meter = system_resources.LoadMeter()
        self._scale_up_load = SCALE_UP_LOAD
        self._load_samples: list[float] = []
        self._saturated_sample_count = 0
        self._was_full = True
        self._spare_descriptor_count = descriptors.get_limit() - BASE_DESCRIPTOR_COUNT
        self._exhaustion_checked_at = time.monotonic()

    def record_page(self, *, is_rendered: bool) -> None:
        self._were_rendered.append(is_rendered)

    @property
    def slot_count(self) -> int:
        html_slot_count = (
            0 if self._is_rendering else system_resources.count_usable_cores() * HTML_SLOTS_PER_CORE
        )
        slot_count = max(self._tab_count, html_slot_count)
        return min(slot_count, self._max_slot_count, self.max_identity_count)

    @property
    def max_identity_count(self) -> int:
        """How many fit the descriptor limit. One in a cooldown keeps its tab and connections."""
        return max(self._spare_descriptor_count // self._descriptors_per_slot, 1)

    @property
    def _descriptors_per_slot(self) -> int:
        return DESCRIPTORS_PER_TAB if self._is_rendering else DESCRIPTORS_PER_HTML_SLOT

    @property
    def _is_rendering(self) -> bool:
        return fmean(self._were_rendered) > MIN_RENDERED_FRACTION

    @property
    def has_many_tabs(self) -> bool:
        return self._is_rendering and self.slot_count > 2 * self._min_tab_count

    def adjust_slot_count(self, *, is_full: bool) -> None:
        """Call often. `is_full` means that requests are waiting only for a concurrency slot."""
        self._was_full &= is_full
        if self._meter.seconds_since_sample < SAMPLE_INTERVAL_SECONDS:
            return
        self._react_to_exhaustion()
        load = self._meter.sample_load()
        max_increase = (
            system_resources.get_free_memory_bytes() - RESERVED_MEMORY_BYTES
        ) // TAB_MEMORY_BYTES
        self._load_samples = (
            [*self._load_samples, load][-SCALE_UP_SAMPLE_COUNT:] if self._was_full else []
        )
        self._saturated_sample_count = (
            self._saturated_sample_count + 1 if load > SATURATED_LOAD else 0
        )
        if max_increase < 0:
            self._tab_count = max(self._tab_count - 1, 1)
        elif self._was_full and fmean(self._load_samples) < IDLE_LOAD:
            self._scale_up(max_increase, SCALE_UP_LOAD)
        elif (
            len(self._load_samples) == SCALE_UP_SAMPLE_COUNT
            and fmean(self._load_samples) < self._scale_up_load
        ):
            soft_max_increase = max(
                SOFT_MAX_TABS_PER_CORE * self._min_tab_count - self.slot_count, 0
            )
            self._scale_up(
                min(max_increase, soft_max_increase), self._scale_up_load - SCALE_UP_LOAD_STEP
            )
        elif (
            self._saturated_sample_count >= self._scale_down_sample_count
            and self._tab_count > self._min_tab_count
        ):
            # A new tab is expensive, so each decrease requires more samples than the previous one.
            self._tab_count, self._saturated_sample_count = self._tab_count - 1, 0
            self._scale_down_sample_count = min(
                2 * self._scale_down_sample_count, MAX_SCALE_DOWN_SAMPLE_COUNT
            )
        self._was_full = True

    def _react_to_exhaustion(self) -> None:
        """The site needs more descriptors than estimated, so halve the slots for the whole run."""
        if descriptors.was_exhausted_since(self._exhaustion_checked_at):
            self._spare_descriptor_count = self.slot_count // 2 * self._descriptors_per_slot
        self._exhaustion_checked_at = time.monotonic()

    def _scale_up(self, max_increase: int, next_scale_up_load: float) -> None:
        """Add slots in proportion to the idle CPU time, at most `max_increase` of them."""
        increase = round(self.slot_count * min(1 / max(fmean(self._load_samples), 0.01) - 1, 1))
        self._tab_count = min(
            self.slot_count + min(max(increase, 1), max_increase), self._max_slot_count
        )
        self._scale_up_load, self._load_samples = next_scale_up_load, []
