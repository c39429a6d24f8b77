name: MaxQuant
file: "`proteinGroups.txt`"
options: --samples SHEET --label NAME
checked_against:
  - cran/wrProteo, inst/extdata/proteinGroupsMaxQuantUps1.txt
  - fmicompbio/einprot, R/importExperiment.R
  - https://rdrr.io/github/demar01/protrusionproteome/src/R/data.R
  - https://github.com/jeffsocal/tidyproteomics/issues/26
  - https://github.com/Vitek-Lab/MSstatsConvert/pull/133
  - https://github.com/wilhelm-lab/oktoberfest/issues/395
recognised_by:
  - [Protein IDs, Majority protein IDs]
  - [Protein IDs, LFQ intensity *]
  - [Majority protein IDs, LFQ intensity *]
  - [Protein IDs, Reporter intensity corrected *]
cures:
  - because: LFQ intensities are normalised between the samples. The other columns describe the proteins.
    needs: [LFQ intensity *]
    settings: {read: {transpose: true, sample_columns: "LFQ intensity {id}"}}
  - because: Each channel has a corrected reporter intensity. These are not normalised between the samples.
    needs: [Reporter intensity corrected *]
    settings: {read: {transpose: true, sample_columns: "Reporter intensity corrected {id}"}}
  - because: There are no LFQ intensities, so the summed ones are read. These are not normalised between the samples.
    needs: [Intensity *]
    settings: {read: {transpose: true, sample_columns: "Intensity {id}"}}
  - because: MaxQuant puts proteins in rows and samples in columns.
    settings: {read: {transpose: true}}
  - because: This column names the proteins.
    needs: [Protein IDs]
    settings: {read: {feature_names: Protein IDs}}
  - because: "{names} name a channel but no experiment, while other columns name both, so they seem to be no samples."
    needs: [Reporter intensity corrected * *]
    settings:
      ignore:
        - Reporter intensity corrected 0
        - Reporter intensity corrected 1
        - Reporter intensity corrected 2
        - Reporter intensity corrected 3
        - Reporter intensity corrected 4
        - Reporter intensity corrected 5
        - Reporter intensity corrected 6
        - Reporter intensity corrected 7
        - Reporter intensity corrected 8
        - Reporter intensity corrected 9
        - Reporter intensity corrected 10
        - Reporter intensity corrected 11
        - Reporter intensity corrected 12
        - Reporter intensity corrected 13
        - Reporter intensity corrected 14
        - Reporter intensity corrected 15
        - Reporter intensity corrected 16
        - Reporter intensity corrected 17
        - Reporter intensity corrected 18
  - because: MaxQuant marks some proteins as hits in the reversed database, which are false by design.
    once_read: true
    settings: {filter: {drop: {Reverse: "+"}}}
  - because: MaxQuant marks some proteins as decoys, which are false by design.
    once_read: true
    settings: {filter: {drop: {Decoy: "+"}}}
  - because: MaxQuant marks some proteins as contaminants.
    once_read: true
    settings: {filter: {drop: {Contaminant: "+"}}}
  - because: MaxQuant marks some proteins as likely contaminants.
    once_read: true
    settings: {filter: {drop: {Potential contaminant: "+"}}}
  - because: MaxQuant marks some proteins as identified only by a modification site, and these are usually discarded.
    once_read: true
    settings: {filter: {drop: {Only identified by site: "+"}}}
