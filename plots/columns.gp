# Throughput against the columns of a batch, with a line for each format.
# More arguments: longest label, the counts of columns to mark, the unit.
# Columns: line, columns, throughput, format, kind (0 is ours, 1 is ggml's, 2 is the ceiling), label.
KEY = 70 + CHAR * ARG5
TICKS = ARG6
UNIT = ARG7

stats DATA using 1 nooutput
LINES = int(STATS_max) + 1
stats DATA using 2:3 nooutput
ROOM = (STATS_max_x / STATS_min_x)**0.04
FEWEST = STATS_min_x / ROOM
MOST = STATS_max_x * ROOM
FASTEST = STATS_max_y
WIDTH = int(max(captions_width(""), 680 + KEY))
HEIGHT = int(max(480, 90 + KEY_PITCH * LINES) + FOOT)

array Formats[LINES]
array Kinds[LINES]
array Labels[LINES]
stats DATA using (s = int($1) + 1, Formats[s] = int($4), Kinds[s] = int($5), Labels[s] = strcol(6), 0) nooutput

# Twelve colours and five shapes tell 60 formats apart. ggml's shapes are the same ones, hollow.
array Colours[12] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x332288, 0x999933, 0x882255, \
                     0x000000, 0x44aa99, 0xaa44ee]
colour(s) = Kinds[s] == 2 ? 0x777777 : Colours[Formats[s] % 12 + 1]
dash(s) = 1 + Kinds[s]
marker(s) = Kinds[s] == 2 ? -1 : shape(Formats[s] % 5 + 1 + 5 * Kinds[s])

eval BEGIN
set lmargin at screen x(80)
set rmargin at screen x(WIDTH - KEY)
set tmargin at screen y(70)
set bmargin at screen y(HEIGHT - 68 - FOOT)
set border 3 linecolor rgb "#999999"
set grid ytics linestyle 100
unset key
KEY_TOP = 70
KEY_ROWS = LINES
eval DRAW_KEY

set logscale x 2
set xrange [FEWEST:MOST]
set xtics ()
do for [tick in TICKS] { set xtics add (tick real(tick)) }
set xlabel "columns (tokens in a batch)"
set yrange [0:1.06 * FASTEST]
set label 4 UNIT at screen x(EDGE + 4), graph 0.5 center rotate by 90

plot for [s = 1:LINES] DATA using ($1 == s - 1 ? $2 : NaN):3 with linespoints \
    linewidth (Kinds[s] ? 1.5 : 2.2) dashtype dash(s) linecolor rgb colour(s) \
    pointtype marker(s) pointsize 0.8
