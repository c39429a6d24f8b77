name: Olink
file: NPX in long format
options: --samples SHEET --label NAME
checked_against:
  - https://search.r-project.org/CRAN/refmans/OlinkAnalyze/html/read_NPX.html
  - https://search.r-project.org/CRAN/refmans/OlinkAnalyze/html/npx_data1.html
  - Olink-Proteomics/OlinkRPackage, OlinkAnalyze/R/clean_npx.R
recognised_by:
  - [SampleID, OlinkID, NPX]
cures:
  - because: Each row is one sample's NPX in one assay. OlinkID tells the assays apart, also across panels.
    settings: {read: {long: {sample: SampleID, feature: OlinkID, value: NPX}}}
  - because: Olink's own cleaning leaves out the measurements of a sample that failed quality control.
    needs: [SampleQC]
    settings: {read: {long: {drop: {SampleQC: [FAIL]}}}}
  - because: Olink's own cleaning leaves out the measurements that failed quality control, and keeps those with a warning.
    needs: [QC_Warning]
    settings: {read: {long: {drop: {QC_Warning: [FAIL]}}}}
  - because: These are the kit's controls.
    once_read: true
    settings: {rows: {drop: {SampleType: [SAMPLE_CONTROL, PLATE_CONTROL, NEGATIVE_CONTROL]}}}
  # clean_npx has taken any id with "control" in it, but a study's own samples are often called so.
  - because: These ids are those of the kit's controls.
    once_read: true
    settings: {rows: {drop: {SampleID: [CONTROL_SAMPLE*, SAMPLE_CONTROL*, PLATE_CONTROL*, NEG*_CONTROL*]}}}
  - because: These assays are the kit's internal controls.
    needs: [AssayType]
    once_read: true
    settings: {filter: {drop: {AssayType: [ext_ctrl, inc_ctrl, amp_ctrl]}}}
