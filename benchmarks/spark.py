"""From a CSV file to a saved Spark MLlib tree: spark.py FILE DEPTH BINS CORES OUTPUT.

Spark is given its best case: a declared schema, cached rows, and ample memory.
"""

import sys

from pyspark.ml.classification import DecisionTreeClassifier
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import SparkSession

path, depth, bins, cores, output = sys.argv[1:]
spark = (
    SparkSession.builder.master(f"local[{cores}]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.driver.memory", "8g")
    .config("spark.ui.enabled", "false")
    .getOrCreate()
)
with open(path) as file:
    names = file.readline().strip().split(",")
rows = spark.read.csv(path, ", ".join(f"{name} DOUBLE" for name in names), header=True)
assembler = VectorAssembler(inputCols=[name for name in names if name != "y"], outputCol="features")
learner = DecisionTreeClassifier(
    labelCol="y", maxDepth=int(depth), maxBins=int(bins), maxMemoryInMB=1024
)
model = learner.fit(assembler.transform(rows).select("features", "y").cache())
model.write().overwrite().save(output)
print((model.numNodes + 1) // 2)
spark.stop()
