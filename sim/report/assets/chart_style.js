// What the charts of every report have in common.
"use strict";

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.color = "#5d6878";
Chart.defaults.borderColor = "#e9edf2";
Chart.defaults.layout.padding = { top: 8, right: 8 };
Chart.defaults.scale.ticks.autoSkipPadding = 14;
// The legends are HTML, which wraps where a canvas would cut them off.
Chart.defaults.plugins.legend.display = false;
