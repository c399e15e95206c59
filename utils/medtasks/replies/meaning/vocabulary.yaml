# General medical vocabulary for comparing free text. It is model-labelled, and says nothing of any
# one item. Case, hyphens, plurals and British spelling need no entries.

# Words that tell no two names apart.
grammar: >-
  a an the of in on at to by for as and with its their his her this that these those it they there
  is are was were be been being has have do does which into within

# Words of a sentence that presents an answer, and general nouns that an answer may go without.
framing: >-
  answer diagnosis final correct likely probable probably most best could would appear seem look like
  think believe say me my we our you your can here sure certainly okay clearly primarily mainly
  mostly predominantly typically usually generally approximately roughly therefore thus so overall
  image picture photo photograph figure scan imaging slide section specimen micrograph study case
  show shown depict display demonstrate reveal represent illustrate capture contain indicate suggest
  see seen visible visualized observed noted identified present found located situated positioned
  lie belong correspond taken acquired obtained used using called known named termed described
  given provided based consistent compatible suggestive indicative evidence finding appearance
  patient symptom presentation example because due sign type kind only currently composed made
  consist measure
  plane view projection orientation modality technique method sequence weighted stain dye color shape
  side sided region area portion part aspect corner lobe tissue organ structure system diameter total

# Within each line below, one term excludes the others.
qualifiers:
  side: left right bilateral
  height: upper lower middle
  depth: anterior posterior
  reach: proximal distal
  place: central peripheral eccentric
  layer: inner outer
  end: apical basal
  onset: acute subacute chronic
  origin: primary secondary tertiary
  cause: congenital acquired
  behavior: benign malignant
  extent: focal diffuse localized generalized
  severity: mild moderate severe
  size: small medium large
  thickness: thin thick
  amount: high low
  change: increased decreased
  result: positive negative
  health: normal abnormal
  density: hyperdense hypodense isodense
  signal: hyperintense hypointense isointense
  echo: hyperechoic hypoechoic isoechoic anechoic
  texture: homogeneous heterogeneous
  affinity: basophilic eosinophilic neutrophilic
  strata: simple stratified pseudostratified
  epithelium: squamous cuboidal columnar transitional
  muscle: skeletal smooth
  cartilage: hyaline elastic fibrocartilage
  control: voluntary involuntary
  nuclei: mononuclear multinuclear
  age: fetal neonatal juvenile adult
  cycle: proliferative secretory menstrual
  activity: lactating resting
  direction: afferent efferent
  pressure: systolic diastolic

# Each of these describes an image, whatever the others say: an axial CT of the chest.
facets:
  modality: ct mri radiograph ultrasound pet spect mammogram fluoroscopy
  plane: axial coronal sagittal oblique lateral anteroposterior posteroanterior
  weighting: tone ttwo flair dwi
  region: head neck chest abdomen pelvis

things:
  organ: >-
    brain heart lung liver spleen kidney pancreas stomach gallbladder bladder esophagus trachea
    colon rectum duodenum jejunum ileum appendix thyroid parathyroid pituitary adrenal thymus
    prostate uterus ovary testis breast aorta diaphragm larynx
  chamber: atrium ventricle
  vessel: artery vein capillary
  leukocyte: neutrophil eosinophil basophil lymphocyte monocyte macrophage
  bone cell: osteoblast osteocyte osteoclast
  nucleic acid: dna rna
  shape: round oval irregular lobulated spiculated triangular
  color: black white gray red pink blue purple brown yellow green orange

# Each line means its first entry. That entry may use the synonyms of earlier lines.
synonyms:
  # Denial, cause and amount
  - not, none, absent, absence of, negative for, free of, lack of, lacks, fails to, nowhere,
    ruled out, excluded, unlikely, wrong, incorrect
  - due, due to, caused by, secondary to, resulting from
  - or, versus, vs, and or
  - 1, single
  - large, larger, largest, big, bigger, biggest
  - small, smaller, smallest, tiny
  - many, numerous, multiple, abundant, large number, large amount
  - increased, elevated, raised
  - decreased, reduced
  - produce, production
  - cut, cutting
  - idle, inactive
  - cauterization, cauterizing, cautery
  - year, yr
  - hour, hr
  - minute, min
  # Place, shape and colour
  - left, 左, 左側, 左侧, left hand side
  - right, 右, 右側, 右侧, right hand side
  - bilateral, both, left and right, right and left, 両側, 両側性, 双侧
  - upper, top, superior
  - lower, bottom, inferior
  - anterior, ventral, front
  - posterior, dorsal
  - central, center
  - peripheral, periphery
  - apical, apex
  - middle, mid
  - inner, internal
  - outer, external
  - round, circular, circle, spherical
  - oval, ovoid, elliptical, ellipse
  - irregular, irregularly
  - lobulated, lobular
  - bilobed, two lobed, two lobes, bilobate
  - gray, grey
  - purple, violet
  - blue, bluish
  - pink, pinkish
  - red, reddish
  - colorless, colourless
  - fetal, fetus
  - hyperdense, high density, hyperattenuating, hyperdensity
  - hypodense, low density, hypoattenuating, hypodensity
  - hyperintense, high signal, hyperintensity
  - hypointense, low signal, hypointensity
  - calcified, calcification, calcific
  # Modalities, sequences and planes
  - ct, computed tomography, computerized tomography, cat scan
  - mri, mr, magnetic resonance, magnetic resonance imaging
  - radiograph, x ray, xray, xr, radiography, plain film, plain radiograph, plain radiography,
    plain x ray, roentgenogram, conventional radiography
  - chest radiograph, cxr
  - ultrasound, us, ultrasonography, sonography, sonogram, echography, ultrasonogram
  - doppler ultrasound, doppler, color doppler
  - pet, positron emission tomography
  - mammogram, mammography, mammographic
  - angiography, angiogram, arteriography
  - ct angiography, cta
  - mri angiography, mra
  - echocardiography, echocardiogram
  - electrocardiogram, ecg, ekg, electrocardiography
  - electroencephalogram, eeg, electroencephalography
  - optical coherence tomography, oct
  - tone mri, t1, t1w, t1wi
  - ttwo mri, t2, t2w, t2wi
  - flair mri, flair, t2 flair, t2 weighted flair, fluid attenuated inversion recovery
  - dwi mri, dwi, diffusion weighted
  - contrast, contrast enhanced, gadolinium, post contrast
  - not contrast, unenhanced
  - intravenous contrast, iv contrast, contrast iv
  - axial, transverse, transaxial, horizontal
  - coronal, frontal plane
  - sagittal, midsagittal
  - anteroposterior, ap, anterior posterior, antero posterior
  - posteroanterior, pa, posterior anterior, postero anterior
  - 3d, three dimensional
  # Anatomy
  - chest, thorax, thoracic, thoracic cavity, chest cavity
  - abdomen, abdominal, belly, abdominal cavity
  - pelvis, pelvic
  - skull, cranium
  - brain, cerebral, cerebrum
  - cerebellum, cerebellar
  - heart, cardiac
  - lung, pulmonary
  - liver, hepatic
  - spleen, splenic
  - kidney, renal
  - pancreas, pancreatic
  - stomach, gastric
  - gallbladder, gall bladder
  - bladder, urinary bladder
  - esophagus, esophageal, gullet
  - trachea, tracheal, windpipe
  - larynx, laryngeal
  - bronchus, bronchial
  - intestine, bowel, intestinal
  - colon, large intestine, large bowel, colonic
  - rectum, rectal
  - duodenum, duodenal
  - appendix, vermiform appendix
  - thyroid, thyroid gland
  - parathyroid, parathyroid gland
  - pituitary, pituitary gland, hypophysis
  - anterior pituitary, adenohypophysis
  - posterior pituitary, neurohypophysis
  - adrenal, adrenal gland, suprarenal, suprarenal gland
  - prostate, prostate gland, prostatic
  - uterus, uterine, womb
  - endometrium, endometrial
  - ovary, ovarian
  - oviduct, fallopian tube, uterine tube
  - testis, testicle, testicular
  - breast, mammary, mammary gland
  - aorta, aortic
  - artery, arterial
  - vein, venous
  - atrium, atrial
  - ventricle, ventricular
  - vessel, blood vessel
  - pleura, pleural
  - mediastinum, mediastinal
  - spine, spinal, vertebral column, spinal column, backbone
  - skin, cutaneous
  - mouth, oral, oral cavity
  - eye, ocular
  - bone, osseous, bony
  - disc, disk
  - foot, feet
  - tooth, teeth
  - lens, lenses
  - foramen, foramina
  - phalanx, phalanges
  - gastrointestinal, gi, digestive, gastrointestinal tract, gi tract, digestive tract
  - genitourinary, gu, urogenital
  - musculoskeletal, msk
  - cardiovascular, circulatory
  - central nervous system, cns
  - cerebrospinal fluid, csf
  - inferior vena cava, ivc
  - superior vena cava, svc
  - right upper lobe, rul
  - right lower lobe, rll
  - left upper lobe, lul
  - left lower lobe, lll
  # Cells, tissues and stains
  - erythrocyte, red blood cell, red cell, rbc, rbcs
  - leukocyte, white blood cell, white cell, wbc, wbcs
  - platelet, thrombocyte
  - neutrophil, polymorphonuclear leukocyte, pmn, segmented neutrophil, neutrophilic granulocyte
  - plasma cell, plasmacyte
  - adipocyte, fat cell
  - fat, adipose, fatty
  - neuron, nerve cell, neurone
  - hepatocyte, liver cell
  - erythroblast, normoblast
  - proerythroblast, pronormoblast
  - polychromatic, polychromatophilic
  - orthochromatic, orthochromatophilic
  - eosinophilic, acidophilic
  - mononuclear, mononucleated, uninucleate, single nucleus
  - multinuclear, multinucleated, multiple nuclei
  - nucleus, nuclear
  - keratinized, keratinizing, cornified
  - epithelium, epithelial
  - transitional epithelium, urothelium
  - spongy bone, cancellous bone, trabecular bone
  - compact bone, cortical bone
  - osteon, haversian system
  - fibrocartilage, fibrous cartilage
  - heart muscle, myocardium
  - golgi impregnation, golgi stain, golgi method
  - golgi, golgi apparatus, golgi complex, golgi body
  - nissl substance, nissl body, nissl granule
  - rough endoplasmic reticulum, rer, rough er
  - glycosaminoglycan, gag
  - dna, deoxyribonucleic acid
  - rna, ribonucleic acid
  - oxygen, o2
  - carbon dioxide, co2
  - mucus, mucin, mucous
  - hematoxylin eosin, h&e, h and e, hematoxylin and eosin
  - periodic acid schiff, pas
  - verhoeff, verhoeff van gieson
  - silver, silver impregnation
  - ziehl neelsen, zn
  - immunohistochemistry, ihc, immunohistochemical
  # Words of disease
  - cancer, carcinoma, 癌, がん
  - tumor, neoplasm
  - hemorrhage, bleeding, bleed, hemorrhagic
  - edema, edematous
  - stone, calculus
  - embolism, embolus
  - metastasis, metastatic
  - nevus, mole
  - dermatitis, eczema
  - myeloid, myelogenous, myelocytic
  - lymphoblastic leukemia, lymphoid leukemia
  - synthase, synthetase
  - coa, coenzyme a
  - 症候群, 综合征, 综合症, 綜合徵
  - 梗塞, 梗死
  - 頸, 頚
  - 嚢, 囊
  - うつ, 鬱
  - A型, 甲型
  - b, 乙型
  - c, 丙型
  # Heart, vessels and lungs
  - myocardial infarction, heart attack, mi
  - heart failure, congestive heart failure, chf
  - cardiomegaly, enlarged heart, cardiac enlargement, heart enlargement
  - atrial fibrillation, afib
  - aortic stenosis, aortic valve stenosis
  - mitral stenosis, mitral valve stenosis
  - aortic regurgitation, aortic insufficiency, aortic valve regurgitation
  - mitral regurgitation, mitral insufficiency, mitral valve regurgitation
  - hypertension, high blood pressure
  - deep vein thrombosis, dvt
  - pulmonary embolism, pulmonary thromboembolism
  - chronic obstructive pulmonary disease, copd
  - acute respiratory distress syndrome, ards
  - tuberculosis, tb
  - pertussis, whooping cough
  - giant cell arteritis, temporal arteritis
  - granulomatosis with polyangiitis, wegener granulomatosis
  - eosinophilic granulomatosis with polyangiitis, churg strauss syndrome
  - iga vasculitis, henoch schonlein purpura, immunoglobulin a vasculitis
  - thromboangiitis obliterans, buerger disease
  - kawasaki disease, kawasaki syndrome, mucocutaneous lymph node syndrome
  # Abdomen, kidneys and glands
  - gallbladder stone, gallstone, cholelithiasis, cholecystolithiasis
  - kidney stone, nephrolithiasis
  - hepatomegaly, enlarged liver
  - splenomegaly, enlarged spleen
  - hepatocellular carcinoma, hcc, hepatoma
  - renal cell carcinoma, rcc
  - wilms tumor, nephroblastoma
  - gastroesophageal reflux disease, gerd, gord, gastro esophageal reflux disease
  - celiac disease, celiac sprue, gluten sensitive enteropathy
  - primary biliary cholangitis, primary biliary cirrhosis
  - not alcoholic steatohepatitis, nash, metabolic dysfunction associated steatohepatitis
  - hepatic steatosis, fatty liver
  - acute kidney injury, aki, acute renal failure
  - chronic kidney disease, ckd
  - urinary tract infection, uti
  - iga nephropathy, berger disease
  - benign prostatic hyperplasia, bph, benign prostatic hypertrophy
  - leiomyoma, fibroid
  - polycystic ovary syndrome, pcos
  - omphalocele, exomphalos
  - diabetes, diabetes mellitus
  - hashimoto thyroiditis, hashimoto disease, chronic lymphocytic thyroiditis
  - graves disease, basedow disease
  - subacute thyroiditis, de quervain thyroiditis, subacute granulomatous thyroiditis
  - addison disease, primary adrenal insufficiency
  - sialadenitis, sialoadenitis
  # Nerves, bones, blood and genes
  - stroke, cerebrovascular accident, cva
  - transient ischemic attack, tia
  - glioblastoma, glioblastoma multiforme, gbm
  - vestibular schwannoma, acoustic neuroma
  - amyotrophic lateral sclerosis, als
  - focal impaired awareness seizure, complex partial seizure
  - systemic lupus erythematosus, sle
  - systemic sclerosis, scleroderma, systemic scleroderma
  - reactive arthritis, reiter syndrome
  - osteoarthritis, degenerative joint disease, osteoarthrosis
  - osteosarcoma, osteogenic sarcoma
  - spondyloarthropathy, spondylarthropathy, spondyloarthritis
  - multiple myeloma, plasma cell myeloma
  - hodgkin lymphoma, hodgkin disease
  - sickle cell disease, sickle cell anemia
  - down syndrome, trisomy 21
  - neurofibromatosis 1, nf1, von recklinghausen disease
  - tuberous sclerosis, tuberous sclerosis complex
  - hereditary hemorrhagic telangiectasia, osler weber rendu syndrome
  - phenylketonuria, pku
  - methylmalonic acidemia, methylmalonic aciduria
  - propionic acidemia, propionic aciduria
  - isovaleric acidemia, isovaleric aciduria
  - glutaric acidemia, glutaric aciduria
  - graft host disease, graft versus host disease, graft vs host disease, gvhd
  # Infections
  - herpes zoster, shingles, zoster
  - varicella, chickenpox, chicken pox
  - measles, rubeola
  - rubella, german measles
  - herpes simplex, herpes simplex virus, hsv
  - infectious mononucleosis, glandular fever
  - erythema infectiosum, fifth disease
  - roseola, roseola infantum, exanthem subitum
  - leprosy, hansen disease
  - lyme disease, lyme borreliosis
  - mpox, monkeypox
  - candidiasis, candidosis, moniliasis
  - human immunodeficiency virus, hiv
  # Skin
  - psoriasis, psoriasis vulgaris, plaque psoriasis, chronic plaque psoriasis
  - acne, acne vulgaris
  - wart, verruca, verruca vulgaris, common wart
  - genital wart, condyloma acuminatum, anogenital wart
  - urticaria, hives
  - nummular dermatitis, discoid eczema, discoid dermatitis
  - dyshidrotic dermatitis, pompholyx, dyshidrosis
  - perniosis, chilblains, pernio
  - tinea versicolor, pityriasis versicolor
  - tinea pedis, athlete's foot
  - onychomycosis, tinea unguium
  - melasma, chloasma
  - morphea, localized scleroderma
  - lichen sclerosus, lichen sclerosus et atrophicus
  - hidradenitis suppurativa, acne inversa
  - androgenetic alopecia, androgenic alopecia, male pattern baldness, male pattern hair loss,
    female pattern hair loss, female pattern baldness
  - actinic keratosis, solar keratosis
  - melanoma, malignant melanoma
  - basal cell carcinoma, bcc
  - squamous cell carcinoma, scc
  - squamous cell carcinoma in situ, bowen disease
  - pyogenic granuloma, lobular capillary hemangioma
  - epidermoid cyst, epidermal inclusion cyst, epidermal cyst
  - acrochordon, skin tag
  - keloid, keloid scar
  - sweet syndrome, acute febrile neutrophilic dermatosis
  - basal cell nevus syndrome, gorlin syndrome, nevoid basal cell carcinoma syndrome
  - polymorphous, polymorphic
  - seborrheic keratosis, seborrheic wart
  - solar lentigo, actinic lentigo, senile lentigo
  - halo nevus, sutton nevus
  - becker nevus, becker melanosis
  - nevus sebaceous, sebaceous nevus, nevus sebaceus
  - port wine stain, nevus flammeus
  - infantile hemangioma, strawberry hemangioma, strawberry nevus
  - cherry angioma, cherry hemangioma, campbell de morgan spot
  - dermatofibroma, benign fibrous histiocytoma
  - pilar cyst, trichilemmal cyst
  - pilomatricoma, pilomatrixoma
  - digital mucous cyst, digital myxoid cyst, myxoid cyst
  - cutaneous horn, cornu cutaneum
  - stasis dermatitis, venous eczema, varicose eczema
  - asteatotic dermatitis, eczema craquele, xerotic eczema
  - diaper dermatitis, diaper rash, nappy rash
  - toxicodendron dermatitis, poison ivy dermatitis, rhus dermatitis
  - perioral dermatitis, periorificial dermatitis
  - miliaria, heat rash, prickly heat
  - erythema migrans, erythema chronicum migrans
  - necrobiosis lipoidica, necrobiosis lipoidica diabeticorum
  - calciphylaxis, calcific uremic arteriolopathy
  - hailey hailey disease, benign familial pemphigus
  - grover disease, transient acantholytic dermatosis
  - dermatitis herpetiformis, duhring disease
  - pemphigoid gestationis, herpes gestationis, gestational pemphigoid
  - toxic epidermal necrolysis, lyell syndrome
  - gianotti crosti syndrome, papular acrodermatitis of childhood
  - angular cheilitis, angular stomatitis, perleche
  - geographic tongue, benign migratory glossitis
  - darier disease, keratosis follicularis
  - drug reaction with eosinophilia and systemic symptoms, dress syndrome,
    drug induced hypersensitivity syndrome
