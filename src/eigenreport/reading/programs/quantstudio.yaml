name: QuantStudio
file: results, as text or a workbook
options: --samples SHEET --label NAME
checked_against:
  - Benchling-Open-Source/allotropy, the QuantStudio 7 Flex standard curve example, as excerpted in another project's tests
  - A Results sheet and a CSV header of Design & Analysis 2, as reproduced in other projects' tests
  - Benchling-Open-Source/allotropy, src/allotropy/parsers/appbio_quantstudio/appbio_quantstudio_structure.py
recognised_by:
  - [Well, Sample Name, Target Name, Task, CRT]
  - [Well, Sample Name, Target Name, Task, CT]
  - [Well, Sample Name, Sample Color, Target Name, Task]
  - [Well, Well Position, Sample, Target, Task, Cq]
cures:
  - because: Each row is one well's threshold cycle for one sample and target.
    needs: [Sample Name, CT]
    settings: {read: {long: {sample: Sample Name, feature: Target Name, value: CT}}}
  - because: Each row is one well's relative threshold cycle for one sample and target.
    needs: [Sample Name, CRT]
    settings: {read: {long: {sample: Sample Name, feature: Target Name, value: CRT}}}
  - because: Each row is one well's quantification cycle for one sample and target.
    needs: [Sample, Cq]
    settings: {read: {long: {sample: Sample, feature: Target, value: Cq}}}
  - because: This sheet is the plate's setup. Each row of Results is one well's threshold cycle.
    needs: [Sample Color]
    settings: {read: {sheet: Results}}
  - because: Wells that were omitted in the program stay in its export.
    needs: [Omit]
    settings: {read: {long: {drop: {Omit: ["true"]}}}}
  - because: These wells hold no template.
    once_read: true
    settings: {rows: {drop: {Task: [NTC]}}}
  - because: These wells hold standards.
    once_read: true
    settings: {rows: {drop: {Task: [STANDARD]}}}
