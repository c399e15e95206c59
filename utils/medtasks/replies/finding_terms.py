"""The chest findings that a report is read for, and radiology's words for each. Model-labelled.

A pattern ends at the word that makes the claim, so that "the heart is not enlarged" is denied.
"""

from medtasks.replies.markup import pattern

# A few words between a subject and what is said of it, none of which starts another subject.
_GAP = r"""(?:,?\ (?!(?:with|without|but|normal|unremarkable|aort\w+|hil\w+|pulmonary|lungs?|lymph
    |thyroid|vascul\w+|vessels?|due|by|there|and\ (?:the|an?))\b)[\w'-]+){0,7}?[,:]?\ """
_HEART = r"""(?:heart(?!\ (?:border|failure))
    |cardi(?:ac|o-?\ ?mediastinal|opericardial)(?:\ and\ \w+)?
      \ (?:silhouette|size|shadow|contour|outline)s?)"""
_LARGE = r"""(?:enlarged(?!\ (?:hil|lymph|aort|pulmonary|thyroid|mediastin))
    |(?:larger|bigger|wider)(?=\ than)
    |(?:large|prominent|increased|widened)(?=\ in\ size|\ for\b|\ and\b|\ ?[,(]|$))"""
_PLEURA = r"(?:pleural\ (?:space|cavity)|hemithorax)"
_ELSEWHERE = r"(?<!pericardial\ )(?<!joint\ )(?<!tissue\ )(?<!subcutaneous\ )(?<!breast\ )"
_ANGLE = r"costo-?(?:phrenic|diaphragmatic)"

_TERMS = {
    "atelectasis": rf"""atelecta\w+ | (?:lobar|lobe|lung|segmental|basal|basilar)\ collapse
        | collapsed?(?:\ of)?(?:\ (?:the|left|right|upper|middle|lower)){{0,3}}\ (?:lung|lobe)
        | (?:lobe|lung){_GAP}collapsed""",
    "cardiomegaly": rf"""cardiomegaly | {_HEART}{_GAP}{_LARGE}
        | (?:cardiac|heart|silhouette|ventricular|chamber)\ enlargement
        | (?<!non-)(?:enlarged|enlargement\ of|large|increased|prominent|prominence\ of)
          (?:\ the)?\ {_HEART}
        | borderline\ (?:heart|cardiac)\ size | heart\ size\ (?:is\ )?borderline(?!\ normal)
        | (?:increased|enlarged|elevated)\ cardiothoracic\ ratio
        | cardiothoracic\ ratio{_GAP}(?:increased|enlarged|elevated)""",
    "consolidation": r"consolidat\w+",
    "edema": rf"""{_ELSEWHERE}o?edema | (?:heart|cardiac|congestive)\ failure | chf
        | (?:fluid|volume)\ overload""",
    "emphysema": rf"""{_ELSEWHERE}(?<!surgical\ )(?<!mediastinal\ )(?<!wall\ )emphysema(?:tous)?
        | copd | chronic\ obstructive | bull(?:ae?|ous)""",
    "fibrosis": r"fibrosis | fibrotic | honeycomb\w*",
    "fracture": r"fractured? | fractures | broken\ (?:ribs?|clavicle|bones?)",
    "granuloma": r"granulom\w+",
    "hernia": r"hernias?",
    "hyperinflation": r"""(?:hyper|over)-?\ ?(?:inflat|expan[ds]|aerat)\w+
        | (?:large|increased|high)\ lung\ volumes?""",
    "infiltrate": r"infiltrat(?:es?|ions?|ive)",
    "interstitial pattern": rf"""reticul(?:ar|ations?|o-?nodular) | kerley | ild
        | interstitial(?:\ (?:and|or)\ \w+)?(?:\ lung|\ pulmonary|[\ -]type)?
          \ (?:opacit\w+|pattern|disease|changes?|prominence|thickening|process|abnormalit\w+)
        | (?:increased?|prominen\w+|coarse\w*){_GAP}interstiti\w+
        | interstitial\ markings{_GAP}(?:increased|prominent|coarse\w*)""",
    "lung opacity": rf"""{_ELSEWHERE}(?<!interstitial\ )(?<!reticular\ )(?<!nodular\ )
          opaci(?:ty|ties|fications?)
        | (?:air-?\ ?space|alveolar)\ (?:disease|process|shadowing) | ground-?\ ?glass""",
    "mass": rf"""{_ELSEWHERE}(?<!body\ )mass(?:es)?(?!\ effect) | tumou?rs? | neoplasms?""",
    "nodule": r"nodules? | nodular\ (?:opacit|densit|lesion)\w+ | coin\ lesions?",
    "pleural effusion": rf"""{_ELSEWHERE}effusions? | pleural\ fluid | empyema
        | h(?:ydro|a?emo)-?(?:pneumo)?thorax | fluid{_GAP}(?:{_PLEURA}|{_ANGLE})""",
    "pleural thickening": rf"""pleural(?:-?\ ?parenchymal)?\ (?:thickening|plaques?|scarring)
        | thicken(?:ed|ing)(?:\ of)?(?:\ the)?(?:\ \w+)?\ pleura | pleura{_GAP}thickened
        | apical\ (?:pleural\ )?cap(?:s|ping)?""",
    "pneumonia": r"(?:broncho)?pneumonias? | pneumonic | (?:lung|chest|pulmonary)\ infection",
    "pneumothorax": rf"""(?:hydro|ha?emo)?-?pneumothora(?:x|xes|ces) | ptx
        | pleural\ (?:space\ )?air | air{_GAP}{_PLEURA}""",
    "scarring": r"(?<!pleural\ )scar(?:s|ring)?",
    "support device": r"""support\ devices? | catheters? | picc
        | port-?a-?cath | (?:chest|infusion|medi)-?\ ?port
        | (?:central|venous|jugular|ij|subclavian|dialysis)\ lines? | pacemakers? | pacer
        | defibrillators? | a?icd(?!-?\ ?\d) | ett | tracheostomy | (?:chest|pleural)\ drains?
        | (?:endotracheal|et|ng|og|\w{0,9}gastric|\w{0,4}enteric|feeding|chest|thoracostomy)
          \ tubes?""",
    "vascular congestion": rf"""(?<!nasal\ )congest(?:ion|ed) | cephali[sz]ation
        | vascular\ (?:engorgement|redistribution|prominence)
        | pulmonary\ (?:vascula\w+|vessels){_GAP}(?:prominent|engorged|increased)
        | (?:prominent|engorged|increased)\ (?:central\ )?pulmonary\ (?:vascula\w+|vessels)""",
    "widened mediastinum": rf"""mediastinal\ (?:widening|enlargement)
        | (?:wide|widened|widening\ of|enlarged)(?:\ the)?(?:\ superior|\ upper)?\ mediastinum
        | mediastin(?:um|al\ (?:contour|silhouette)s?){_GAP}(?:wide|widened|enlarged)""",
}
# A textbook sign stands for its finding, unless the report denies that by name.
_SIGNS = {
    "atelectasis": rf"""(?:plate-?\ ?like|band-?\ ?like|discoid|subsegmental)
        {_GAP}(?:opacit|densit)\w+""",
    "hyperinflation": rf"flatten\w+{_GAP}(?:hemi-?)?diaphragm\w* | diaphragms{_GAP}flat\w*",
    "pleural effusion": rf"blunt(?:ed|ing){_GAP}{_ANGLE} | {_ANGLE}{_GAP}blunt(?:ed|ing)",
}
FINDINGS, SIGNS = (
    {name: pattern(rf"\b(?:{terms})\b") for name, terms in table.items()}
    for table in (_TERMS, _SIGNS)
)
# So that "opacity" for a consolidation is partly right, and saying both adds nothing.
IMPLIED = dict.fromkeys(("consolidation", "infiltrate", "pneumonia"), "lung opacity")
