# Words that stand where a number would. The patterns are regular expressions for a whole cell, in any case.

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
