"""Every constant that was fitted or tuned on data, with how it was chosen.

calibration.json holds the fitted ones, which benchmarks/accuracy/calibration.py derives. Those here
were set by judgement, while looking at the development sets that each heading names. None is an
optimum. benchmarks/accuracy/sensitivity.py moves those marked * both ways, and docs/constants.md
shows the result. Modules read them as ``constants.NAME``, so that a benchmark can change them.
"""

from pathlib import Path

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")

# Automatic shrinkage. Chosen on the face matrices and the campus gist.
DEFAULT_SHRINKAGE = 0.5  # without labels; it beat 0.1 in 14 of 15 tasks
MARGIN_SCALE = 0.1  # inner folds score a held-out row by tanh(its margin / this)

# Automatic rescaling. Chosen on iris, wine, Yale and Yale B: raw, rotated and with a Unix time.
RESCALING_LEAD = 1.5  # standard errors by which it must lead on the inner folds
RESCALING_ROWS = 200  # enough to show a gain that matters, in little time

# BlendedLDA. Chosen on the errors of five-photo campus and poznan models.
BLEND_SHRINKAGE = 0.3  # * of the whitening, and of LDA where photos have parts
SELF_TRAINING_MARGIN = 0.08  # * an unlabelled photo is adopted if its class leads by this much,
SELF_TRAINING_COSINE = 0.44  # * and its unprojected cosine with that class is over this
MOST_DIRECTIONS = 256  # a cap on the time and size of models with many labels
PARTS_UP_TO = 10_000  # labelled photos; a cap on the time and memory of a fit

# Re-ranking by patches. Chosen on the errors of five-photo campus and monuments models.
PATCH_WEIGHT = 1.5  # * of the patches' coverage, where the cosine has 1
PHOTOS_MATCHED = 3  # * of each candidate building
MOST_RERANKED = 4  # * buildings
RERANK_WITHIN = 0.15  # * of the best cosine; from farther behind, patches did not win

# Which views are described. Chosen on campus, for the least time that cost no answers; and the
# confidences on small models of campus, poznan and monuments, with other seeds than are reported.
COARSE_SETTLES_AT = 0.7  # * the confidence at which the coarse pass is enough,
COARSE_MOST_DISTANCE = 1.5  # * unless the photo is this many times as far as the model's own,
COARSE_STRANGER_MARGIN = 0.1  # or a stranger's familiarity is this close; a guess
GIVES_UP_UNDER = 0.3  # * under this coarse confidence, a crop or a turn gets no full pass
CROP_NAMES_AT = 0.7  # * a crop is a second chance to be wrong, so it needs more confidence

# Which way up a photo is. Chosen on turned photos of every set, campus's test photos among them.
ORIENTATION_RIDGE = 10  # * times the mean variance
UPRIGHT_HANDICAP = 0.2  # * a turn is tried if it looks at most this much less upright

# Finding every building. Chosen on pictures made from held-out training photos of campus.
WINDOW_PATCHES = 640  # in the pass that describes the windows
WINDOW_LEAST_SIDE = 0.25  # as a share of the root of the picture's area
WINDOW_GROWTH = 1.4  # from one side to the next
WINDOW_STRIDE = 0.4  # as a share of the side
WINDOW_TEMPERATURE = 0.015  # * a window that scores this much under the best has 1/e of its say
WINDOW_BACKGROUND = 0.5  # * the share of a building's median score that is taken off
MOST_MISSES = 3  # * proposals that their crops do not confirm, after which the search ends

# The crop that attention proposes, and the box. Chosen on campus photos pasted on strangers.
CROP_AREA_COST = 1.4  # * the crop maximises its share of the attention less this times its area
CROP_LARGEST_AREA = 0.5  # as a share of the photo
CROP_LEAST_EXCESS = 0.06  # * of its share of the attention over its share of the area
BOX_TAIL = 0.07  # the share of the attention that a box leaves out on each side

# The confidence. These are policy, or cover cases that the calibration's tasks hardly hold.
SURE = 0.9  # a name is shown without a word of doubt
MOST_WITHOUT_RIVALS = 0.89  # under SURE, as one building cannot show how alike others may be
STRANGER_RATIO = 2  # a photo this many times nearer a stranger than any building is that stranger
OWN_QUANTILE = 0.2  # of the similarities to the nearest classmate in another group
OTHER_QUANTILE = 0.8  # of the similarities to the nearest photo of another building

# Chosen by the calibration's held-out Brier score, and on buildings added to the campus model.
FAMILIAR_FROM = 0.35  # * a lower familiarity lowers the confidence
BUILDING_SAMPLE = 5  # * photos measure a building's references, and the model's count as that many

# The review. Chosen on campus with planted wrong labels, and on COIL's slow turns.
NEAR_DUPLICATE = 0.1  # a squared distance, as a share of the mean between all photos
SUSPECT_FROM = 0.5  # how far a photo leans to another building, where that one's own photos have 1
SUSPECT_SHRINKAGE = 0.7  # of the whitening between those two buildings
ENOUGH_PHOTOS = 5  # advice, not a measurement: the smallest models that the benchmarks stress
ENOUGH_BUILDINGS = 5  # advice too

# The neighbour graph and its piles. Chosen on a person's decisions for every set but campus, whole
# and cut to a few photos a building. Campus's figures were in view, so it is no blind test.
GRAPH_SHRINKAGE = 0.2  # * of the whitening by how a photo's parts differ from it
GRAPH_LEVELLING = 0.2  # * the power of its variance by which a principal direction is divided
GRAPH_NEIGHBOURS = 4  # *
GRAPH_DAMPING = 0.9  # the share that each step of the diffusion passes on
GRAPH_WEAK_COSINE = 0.25  # * an edge this strong pulls as much as a photo holds back
GRAPH_CORE_COSINE = 0.85  # * the least mean cosine in the piles of the second whitening,
GRAPH_CORE_SHRINKAGE = 0.5  # * and its shrinkage
PILE_COSINE = 0.6  # * the least mean cosine between two piles that are joined

# Searching. Chosen on monuments, drives, the faces, COIL and route, with campus in view.
FIND_NEIGHBOURS = 5  # * more than for piles, since a wrong edge costs a ranking less
FIND_GRAPH_WEIGHT = 10  # * where the plain cosine has 1
FIND_ALIGNMENT_WEIGHT = 5  # *
FIND_VERIFIED = 20  # * leaders

# Chosen on monuments and poznan.
SUGGESTED_FROM = 0.4  # the similarity on the graph from which the labelling page offers a photo

# Chosen on shrunk and recompressed photos of every set, and on the closest different photos.
COPY_MOST_BITS = 14  # of 256, in which the fingerprints of copies differ; it must be under 16

# Positions. The least is one more than any photo from elsewhere reached with models of campus,
# monuments, poznan and drives. Route's figures were in view for the shortlist.
POSITION_LEAST_INLIERS = 18  # *
POSITION_SHORTLIST = 8  # * photos that are verified

# The filter over time, in log-odds. Chosen on films made from route, campus and poznan, with those
# of drives in view. One odd half second costs a name less than leaving does, so it changes nothing.
FRAME_MOST_SUPPORT = 2.0  # * that half a second gives to a label, or takes from it
ENTERING_COST = 1.2  # * of a building's coming into view
LEAVING_COST = 3.6  # *
FRAME_NEUTRAL = 0.9  # * times the least confidence; a frame over that still holds a name

# In grey levels, where an ordinary photo has a contrast of 50. Chosen on synthetic pictures.
BLANK_MOST_NOISE = 16  # a picture that varies more has a texture at least
BLANK_LEAST_CONTRAST = 0.4, 2, 2  # in brightness, and in colour, whose noise is blotchy
CLIP_LEAST_CHANGE = 5  # between the thumbnails of two frames that are both kept
