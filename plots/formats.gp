# A bar for each format, with ggml's beneath it, in panels that share their labels and their scale.
# More arguments: longest name of a format.
# Columns: panel, line, rate, 1 if it is ggml's, format, its bits, note, panel title.
LEFT = EDGE + 80 + 1.1 * CHAR * ARG5
NOTE = 100
OURS = "#0072b2"
GGMLS = "#a3abb5"

stats DATA using 1:2 nooutput
PANELS = int(STATS_max_x) + 1
LINES = int(STATS_max_y) + 1
stats DATA using 3:4 nooutput
FASTEST = STATS_max_x
HAS_OURS = STATS_min_y == 0
HAS_GGML = STATS_max_y > 0

PITCH = HAS_GGML ? 42 : 30
TOP = 122
PANEL = max(270, (max(captions_width(""), 640) - LEFT - EDGE) / PANELS)
WIDTH = int(LEFT + PANELS * PANEL + EDGE)
HEIGHT = int(TOP + PITCH * LINES + 16 + FOOT)

array Titles[PANELS]
array Names[LINES]
array Bits[LINES]
stats DATA using (Titles[int($1) + 1] = strcol(8), Names[int($2) + 1] = strcol(5), Bits[int($2) + 1] = strcol(6), 0) nooutput

eval BEGIN
if (HAS_OURS) {
    set label "packbench's fastest kernel" at screen x(EDGE + 6), y(72) point pointtype 5 pointsize 1.2 linecolor rgb OURS offset 0.8, -0.25
}
if (HAS_GGML) {
    set label "ggml's fastest path".(HAS_OURS ? " (in brackets, the speedup over it)" : "") \
        at screen x(EDGE + 6 + 210 * HAS_OURS), y(72) point pointtype 5 pointsize 1.2 linecolor rgb GGMLS offset 0.8, -0.25
}
do for [l = 1:LINES] {
    set label Names[l] at screen x(EDGE), y(TOP + PITCH * (l - 0.5)) font ",13"
    set label Bits[l] at screen x(LEFT - 10), y(TOP + PITCH * (l - 0.5)) right font ",11" textcolor rgb "#666666"
}

set multiplot
set key noautotitle
unset key
unset tics
set border 2 linecolor rgb "#999999"
set yrange [LINES - 0.5:-0.5]
set xrange [0:FASTEST * PANEL / (PANEL - NOTE)]
set tmargin at screen y(TOP)
set bmargin at screen y(TOP + PITCH * LINES)
middle(line, is_ggmls) = line + (is_ggmls ? 0.24 : -0.15 * HAS_GGML)
THICK = HAS_GGML ? 0.23 : 0.35
own(is_ggmls) = $1 == p - 1 && $4 == is_ggmls ? $3 : NaN

do for [p = 1:PANELS] {
    set lmargin at screen x(LEFT + (p - 1) * PANEL)
    set rmargin at screen x(LEFT + p * PANEL)
    set label Titles[p] at screen x(LEFT + (p - 1) * PANEL), y(TOP - 14) font ",13"
    plot DATA using (own(0)):2:(0):3:(middle($2, 0) - THICK):(middle($2, 0) + THICK) with boxxyerror \
             fillstyle solid 1 noborder linecolor rgb OURS, \
         DATA using (own(1)):2:(0):3:(middle($2, 1) - 0.13):(middle($2, 1) + 0.13) with boxxyerror \
             fillstyle solid 1 noborder linecolor rgb GGMLS, \
         DATA using (own(0)):(middle($2, 0)):(strcol(7)) with labels left offset 0.5, 0 font ",12", \
         DATA using (own(1)):(middle($2, 1)):(strcol(7)) with labels left offset 0.5, 0 font ",10" textcolor rgb "#555555"
    unset label
}
unset multiplot
