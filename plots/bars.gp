# Horizontal bars with intervals, in panels that share their labels and their scale.
# More arguments: what the bars mean, longest label, longest note, a value to mark (or 0), longest
# panel title.
# Columns: panel, line, value, low, high, colour, hollow, label, note, panel title.
AXIS = ARG5
LEFT = EDGE + 8 + CHAR * ARG6
NOTE = 8 + 0.9 * CHAR * ARG7
REFERENCE = real(ARG8)

stats DATA using 1:2 nooutput
PANELS = int(STATS_max_x) + 1
LINES = STATS_max_y + 1
PANEL = max(max(NOTE + 130, 10 + CHAR * ARG9), (max(captions_width(AXIS), 640) - LEFT - EDGE) / PANELS)
TOP = 88
WIDTH = int(LEFT + PANELS * PANEL + EDGE)
HEIGHT = int(TOP + 24 * LINES + 42 + FOOT)

stats DATA using 5 nooutput
LONGEST = max(STATS_max, REFERENCE)
array Titles[PANELS]
array Named[int(2 * LINES)]
do for [i = 1:|Named|] { Named[i] = 0 }
stats DATA using (Titles[int($1) + 1] = strcol(10), 0) nooutput

eval BEGIN
set label 4 AXIS at screen x(EDGE), y(HEIGHT - 16 - FOOT) font ",11" textcolor rgb "#666666"
set multiplot
set key noautotitle
unset key
unset xtics
set border 2 linecolor rgb "#999999"
set yrange [LINES - 0.4:-0.6]
unset ytics
set tmargin at screen y(TOP)
set bmargin at screen y(TOP + 24 * LINES)
own(value) = $1 == p - 1 ? value : NaN

do for [p = 1:PANELS] {
    set lmargin at screen x(LEFT + (p - 1) * PANEL)
    set rmargin at screen x(LEFT + p * PANEL - 10)
    set xrange [0:LONGEST * (PANEL - 10) / (PANEL - 10 - NOTE)]
    set label 5 Titles[p] at screen x(LEFT + (p - 1) * PANEL), y(TOP - 12) font ",12"
    if (REFERENCE > 0) {
        set arrow 1 from REFERENCE, graph 0 to REFERENCE, graph 1 nohead dashtype 2 linecolor rgb "#444444" front
    }
    plot DATA using (p == 1 && !Named[int(2 * $2) + 1] ? (Named[int(2 * $2) + 1] = 1, 0) : NaN):2:(strcol(8)) \
             with labels right offset -0.8, 0 font ",12", \
         DATA using (own($7 > 0 ? NaN : $3)):2:(0):3:($2 - 0.36):($2 + 0.36):6 with boxxyerror \
             fillstyle solid 1 noborder linecolor rgb variable, \
         DATA using (own($7 > 0 ? $3 : NaN)):2:(0):3:($2 - 0.36):($2 + 0.36):6 with boxxyerror \
             linecolor rgb variable fillstyle solid 0.45 noborder, \
         DATA using (own($3)):2:4:5 with xerrorbars pointtype -1 linecolor rgb "#000000", \
         DATA using (own(max($5, REFERENCE))):2:(strcol(9)) with labels left offset 0.6, 0 font ",11"
    unset label
}
unset multiplot
