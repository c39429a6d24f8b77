# Words that the tables of many programs share. Each program's own are in programs/.

# --- Patterns for headings and titles. Each entry is a regular expression, matched in any case.
# A space stands for any run of spaces and punctuation, or for none, so R's "Peak.area" is "peak area".

# Within a heading or a title: what was measured. Of several kinds of column for each sample, the first here is taken.
quantities:
  - normali[sz]ed
  - (max)?lfq
  - tpm|cpm
  - fpkm|rpkm
  - corrected
  - quantity
  - peak area
  - area
  - abundances?
  - intensit(y|ies)
  - height
# Within a heading: a number that is worked out from a quantity, or is a part of it.
derived:
  - ratios?
  - cv
  - p value
  - grouped
  - scaled
  - unique
  - razor
  - total intensity
  - (abundances?|intensity) count
# Within a heading: the end of the name of a file that holds one run.
run_files: ['\.(raw|d|wiff2?|dia|htrms|mzml|mzxml|mzdata|cdf|abf|lcd|bam|sam|cram|cel|rcc|fastq|fq)(?![\d_])']

# Whole headings of the column that names the features, the best first. These show that features are rows,
feature_ids:
  - (\w\w )?protein (ids|groups?)
  - (gene|transcript|probe( set)?|otu|asv|feature|alignment) id
  - id ref
# and these may also head a column of samples.
feature_names:
  - (protein )?accessions?
  - protein( id)?
  - (\w\w )?genes?( names?| symbol)?|symbol
  - (compound|metabolite|lipid|peptide|transcript|probe|feature|taxon)( name| id)?
# Whole cells: how databases name genes, transcripts and taxa.
feature_codes: ['ENS[A-Z]*[GT]\d{11}(\.\d+)?', 'FBgn\d{7}', 'WBGene\d{8}', 'AT[1-5CM]G\d{5}', 'z?(otu|asv) \d+']

# Whole headings of columns that describe a feature in numbers. Those in words show themselves by their cells.
mass_to_charge: ['(row |average |mean |med(ian)? |precursor )?m z( min| max| med)?']
retention: ['(row |average |mean |med(ian)? )?(rt|ri|ret(ention)? (time|index))( min| max| med)?']
annotations:
  - (average |mean |precursor |neutral )?(mass|mw|ccs|charge)
  - (gene |transcript |effective )?(length|start|end|stop)
  - chr(om(osome)?)?|strand|entrez( gene)?( id)?|row id
  - (confidence )?score|(max )?fold( change)?|tstat|(\w\w )?[pq] value|anova
  - n peaks|max int|ms level|coverage|(unique )?peptides|peptide count
# Whole cells above the header: the column sums up other columns.
summaries: [average, mean, median, sd, 'st(d|andard)? dev(iation)?', std, sem, cv, rsd]

# --- Single words in the headings of columns that measure nothing.

# Whole numbers, under a name with only these words and filler: "plate no", but not "plate count".
design: [batch, plate, block, run, lane, well, cage, tray, rep, replicate, repeat, session, site, station, plot, field,
  year, order, injection, sequence, mouse, donor, individual, group, class, id]
# These name whom a row is about. They count as `design` too, and as the ids of rows and of a long table's samples.
subjects: [subject, patient, participant, animal, sample]
filler: ["no", nr, num, number, code, index, of, analytical, acquisition, technical, biological, location, decimal,
  deg, dd, x, "y", e, "n"]
# These may also name a score, so they need a word of `numbering`: "reading no", but not "reading".
numbered: [image, object, frame, slice, reading, line, row, scan, record, entry, analysis, trial, visit]
numbering: ["no", nr, num, number, "#"]

# Enough with filler.
coordinate: [lat, latitude, lon, longitude, lng, easting, northing, utm, coord, coords, coordinate, xcoo, ycoo, gps]
# In a longer name, one needs a column that differs only by having the other.
coordinate_pairs: [latitude longitude, lat lon, lat long, lat lng, northing easting]
# With x, y or z, and perhaps a unit.
position: [position, pos, centroid, center, centre, location, stage]
unit: [px, pixel, pixels, µm, μm, um, mm, m, concentration, conc, ppm, ppb, pct, wt]

# What the name of an uncertainty adds to that of its measurement.
error: [error, err, uncertainty, unc, sigma, σ, sd, se, sem, std, stdev, stddev, stderr, deviation, rsd, ±]
error_filler: [s, standard, dev, abs, int, prop]
# These may stand alone, after each measurement.
bare_error: [error, err, uncertainty, sigma, σ, ±]

# --- Words that stand where a number would. Each is a regular expression for a whole cell, in any case.

# Too little to measure. A bare ND is not among them, since it also means "not determined".
low: '(<=?|≤|＜|below( the)?|under) ?(l?l\.?o\.?[dq]\.?|m?dl|rl|(detection|quantification) limit|limit of \w+)|lo[dq]|b\.?d\.?l\.?|b\.?d\.?|bl?lo?[dq]|bql|not detected|below detection'
# A PCR that never crossed the threshold. The value is at least the number of cycles, which no table gives.
unamplified: 'undet(\.|ermined)?|no c[tqp]|no amp(\.|lification)?'
# Nothing is known of the value.
absent: '[-–—.]{1,3}|n\.a\.?|none|missing|no data|#[A-Z/0]+[!?]'
# No value, for a reason that the word does not give.
failed: 'n\.?/?d\.?|fail(ed)?|error|invalid|-?inf'
# Answers that lie off a scale.
off_scale: '(i )?(don[''’]?t|do not) know|not applicable|does not apply|no (answer|opinion)|(i )?prefer not to (say|answer)|not sure|unsure'
# How a row that describes the assays begins.
about_assays: '((plate|max|assay) )?([lu]?lo[dq]|lql|(lower |upper )?limit of \w+|detection limits?|lowest quantifiable level|missing (data )?freq\w*)([ .:(\[].*)?'
# The name of a row that holds no specimen.
control: '(.*[^a-z])?(neg|negative|blank|ntc|mock|qc|fmo|unstained|(control|compensation)[ _](sample|controls?))([^a-z].*)?'

# Ordered answers, which are numbered from 1. A bar parts the spellings of one answer.
# Of the scales that fit the most columns the first is taken, so a shorter one stands before a longer one.
scales:
  - [strongly disagree|completely disagree|totally disagree, disagree, agree, strongly agree|completely agree|totally agree]
  - - strongly disagree|disagree strongly|completely disagree|totally disagree
    - disagree
    - &middle neutral|neither agree nor disagree|neither disagree nor agree|neither agree or disagree|neither|undecided|uncertain
    - agree
    - strongly agree|agree strongly|completely agree|totally agree
  - - strongly disagree|disagree strongly
    - &rather_not somewhat disagree|slightly disagree|disagree somewhat|disagree a little|tend to disagree
    - &rather somewhat agree|slightly agree|agree somewhat|agree a little|tend to agree
    - strongly agree|agree strongly
  - [strongly disagree|disagree strongly, *rather_not, *middle, *rather, strongly agree|agree strongly]
  - [strongly disagree, disagree|moderately disagree, *rather_not, *rather, agree|moderately agree, strongly agree]
  - [strongly disagree, disagree|moderately disagree, *rather_not, *middle, *rather, agree|moderately agree, strongly agree]
  - [never, rarely|seldom, sometimes|occasionally, often|frequently|usually, always|very often|almost always]
  - [never, rarely|seldom, sometimes|occasionally, often, very often|usually, always]
  - [never, almost never, sometimes, fairly often, very often]
  - [never, sometimes, about half the time, most of the time, always]
  - [none of the time, a little of the time, some of the time, most of the time, all of the time]
  - [not at all, several days, more than half the days, nearly every day]
  - [not at all, a little|a little bit|slightly, moderately|somewhat, quite a bit|very, extremely|very much]
  - [very dissatisfied|very unsatisfied, dissatisfied|unsatisfied, satisfied, very satisfied]
  - - very dissatisfied|very unsatisfied|extremely dissatisfied
    - dissatisfied|unsatisfied|somewhat dissatisfied
    - neutral|neither satisfied nor dissatisfied
    - satisfied|somewhat satisfied
    - very satisfied|extremely satisfied
  - - very unlikely|extremely unlikely
    - unlikely|somewhat unlikely
    - neutral|neither likely nor unlikely
    - likely|somewhat likely
    - very likely|extremely likely
  - [not at all important|not important, slightly important, moderately important, very important, extremely important]
  - [not at all important|not important, slightly important, moderately important, important, very important]
  - [very inaccurate, moderately inaccurate, neither accurate nor inaccurate, moderately accurate, very accurate]
  - [very difficult, difficult, neutral|neither easy nor difficult, easy, very easy]
  - [poor, fair, good, excellent]
  - [poor, fair, good, very good, excellent]
  - [very poor|very bad, poor|bad, fair|average|neutral, good, very good|excellent]
