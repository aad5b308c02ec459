# The rules for this results folder. After an edit, run `smac grade --out` with this folder.
#
# counts: latest, best or latest on time
# late_penalty: none, 10% or 10% per day (a share of the possible points)
# penalty_cap: 30%
# grace: 15 minutes
# cut_off: 2 days (later work earns nothing)
# penalise_canvas: no or yes (the LMS's own late policy deducts too, if you have set one)
# zone: America/New_York (for times that name no zone)
#
# An assignment can set any of those for itself. These two are for the whole term:
#
# slip_days: 3
# extra_time:
#   leeann_101: 2 days
#
# And these are for one assignment:
#
# assignments:
#   gauss_sums:
#     due: 2027-01-15 17:00 -05:00
#     extensions:
#       leeann_101: 2027-01-18 17:00 -05:00
#     groups:
#       Team A: [leeann_101, roebob_102]

counts: latest
late_penalty: none
